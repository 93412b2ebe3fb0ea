//! Chooses among the branches of a union, such as the variants of an enum.

use std::cmp::Reverse;

use super::check::Checker;
use super::rule::{Kinds, Rule, RuleId, one_of};
use super::{Fault, coerce};
use crate::json::Json;

/// Trying branches inside branches could take exponential time. This many passes over the value may be made.
const PASSES: usize = 256;

impl Checker<'_> {
    pub(super) fn union(&mut self, rule: &Rule, value: &mut Json<'_>) -> Result<(), Fault> {
        if self.repair
            && value.as_str().is_some()
            && !coerce::takes_text(value, rule, self.rules)
            && let Some(parsed) = coerce::convert(value, Kinds::ARRAY.with(Kinds::OBJECT), self.depth)
        {
            *value = parsed;
        }
        let scored = rule.branches.iter().filter_map(|id| Some((self.resemblance(*id, value)?, *id)));
        let mut likely: Vec<_> = scored.collect();
        likely.sort_by_key(|(score, _)| Reverse(*score));
        let likely: Vec<_> = likely.into_iter().map(|(_, id)| id).collect();

        let candidates = match (&*value, likely.as_slice()) {
            (Json::List(_) | Json::Object(_), [only]) => return self.check(*only, value),
            (Json::List(_) | Json::Object(_), _) => &likely,
            // Repair may turn a scalar into any kind.
            _ => &rule.branches,
        };
        let outermost = self.effort.is_none();
        self.effort.get_or_insert_with(|| weight(value).saturating_mul(PASSES + 2 * candidates.len()));
        let fitted = self.try_each(candidates, value);
        if outermost {
            self.effort = None;
        }
        fitted.map_err(|fault| self.explain(rule, value, fault))
    }

    /// The fault of the branch that the value was meant for, or else a list of the branches.
    #[cold]
    fn explain(&self, rule: &Rule, value: &Json<'_>, first: Option<Fault>) -> Fault {
        let meant = match value {
            Json::List(_) | Json::Object(_) => first,
            _ => {
                let mut open = rule.branches.iter().filter(|id| self.rules[**id].choices.is_none());
                let of_its_kind = open.find(|id| self.resemblance(**id, value).is_some());
                of_its_kind.and_then(|id| Checker::exact(self.rules).check(*id, &mut value.clone()).err())
            }
        };
        meant.unwrap_or_else(|| Fault::expected(self.expectation(rule), value))
    }

    /// A value that fits one branch as it is is never repaired to fit another. Fails with the first fault.
    fn try_each(&mut self, candidates: &[RuleId], value: &mut Json<'_>) -> Result<(), Option<Fault>> {
        let (repair, cost) = (self.repair, weight(value));
        let mut fault = None;
        for repairing in [false, true].into_iter().filter(|repairing| repair || !repairing) {
            fault = None;
            for id in candidates {
                let left = self.effort.and_then(|effort| effort.checked_sub(cost));
                self.effort = Some(left.ok_or_else(|| Fault::new("nested too deeply to tell its type"))?);
                let mut copy = repairing.then(|| value.clone());
                self.repair = repairing;
                let checked = self.check(*id, copy.as_mut().unwrap_or(value));
                self.repair = repair;
                match (checked, copy) {
                    (Err(problem), _) => drop(fault.get_or_insert(problem)),
                    (Ok(()), None) => return Ok(()),
                    (Ok(()), Some(repaired)) => {
                        *value = repaired;
                        return Ok(());
                    }
                }
            }
        }
        Err(fault)
    }

    /// How many of the value's keys a branch knows, or `None` if its kind or its tag rules the branch out.
    fn resemblance(&self, id: RuleId, value: &Json<'_>) -> Option<usize> {
        let rule = &self.rules[id];
        if !rule.branches.is_empty() {
            return rule.branches.iter().filter_map(|id| self.resemblance(*id, value)).max();
        }
        if !rule.kinds.contains(Kinds::of(value)) {
            return None;
        }
        let mut known = 0;
        for property in &rule.properties {
            let Some(field) = value.entry(&property.name) else { continue };
            match self.rules[property.rule].choices.as_deref() {
                Some(tag @ [Json::Text(_)]) if property.required => drop(coerce::recase(field, tag)?),
                _ => {}
            }
            known += 1;
        }
        (known > 0 || rule.required_count == 0).then_some(known)
    }

    pub(super) fn expectation(&self, rule: &Rule) -> String {
        if rule.branches.is_empty() {
            return rule.expectation();
        }
        let describe = |branch: &Rule| {
            let required = branch.properties.iter().filter(|property| property.required);
            let keys = required.map(|property| match self.rules[property.rule].choices.as_deref() {
                Some(tag @ [_]) => format!("`{}` = {}", property.name, one_of(tag.iter())),
                _ => format!("`{}`", property.name),
            });
            match keys.collect::<Vec<_>>().join(" and ") {
                keys if keys.is_empty() => self.expectation(branch),
                keys => format!("an object with {keys}"),
            }
        };
        rule.branches.iter().map(|id| describe(&self.rules[*id])).collect::<Vec<_>>().join(", or ")
    }
}

/// Roughly the cost of one pass over a value.
fn weight(value: &Json<'_>) -> usize {
    1 + match value {
        Json::Text(text) => text.len(),
        Json::List(items) => items.iter().map(weight).sum(),
        Json::Object(entries) => entries.iter().map(|(_, value)| weight(value)).sum(),
        _ => 0,
    }
}
