//! Checks a value against its rule, and repairs it on the way.

use std::collections::HashSet;
use std::ops::{Bound, RangeBounds, RangeInclusive};

use super::rule::{Kinds, Number, Rule, RuleId, Rules, one_of};
use super::{Fault, coerce};
use crate::json::{Entry, Json};

pub(super) struct Checker<'r> {
    pub(super) rules: &'r Rules,
    /// Without it the value is left untouched, and must fit as it is.
    pub(super) repair: bool,
    /// How much deeper the value may nest. JSON inside a string counts too.
    pub(super) depth: usize,
    /// What is left to spend on trying the branches of unions, while inside one.
    pub(super) effort: Option<usize>,
}

impl<'r> Checker<'r> {
    pub(super) fn new(rules: &'r Rules, depth: usize) -> Self {
        Self { rules, repair: true, depth, effort: None }
    }

    pub(super) fn exact(rules: &'r Rules) -> Self {
        Self { repair: false, ..Self::new(rules, 0) }
    }

    pub(super) fn check(&mut self, id: RuleId, value: &mut Json<'_>) -> Result<(), Fault> {
        let rule = &self.rules[id];
        if self.repair && coerce::means_null(value, rule, self.rules) {
            *value = Json::Null;
        }
        if !rule.kinds.contains(Kinds::of(value)) {
            if !rule.branches.is_empty() {
                return self.union(rule, value);
            }
            let converted = self.repair.then(|| coerce::convert(value, rule.kinds, self.depth)).flatten();
            *value = converted.ok_or_else(|| Fault::expected(rule.expectation(), value))?;
        }
        if let Some(choices) = &rule.choices
            && *value != Json::Null
            && !choices.iter().any(|choice| choice.same_as(value))
        {
            let recased = coerce::recase(value, choices).filter(|_| self.repair);
            *value = recased.ok_or_else(|| Fault::expected(rule.expectation(), value))?.clone();
        }
        if rule.excluded.iter().any(|excluded| excluded.same_as(value)) {
            return Err(Fault::expected(
                format_args!("anything but {}", one_of(rule.excluded.iter())),
                value,
            ));
        }
        match value {
            Json::Null | Json::Bool(_) => Ok(()),
            Json::Float(_, digits @ Some(_)) if rule.binary => {
                *digits = None;
                number(rule, value)
            }
            Json::Integer(_) | Json::Float(..) => number(rule, value),
            Json::Text(text) => string(rule, text),
            Json::List(items) => self.nested(|this| this.list(rule, items)),
            Json::Object(_) => self.nested(|this| this.object(rule, value)),
        }
    }

    fn nested(&mut self, check: impl FnOnce(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        let depth = self.depth;
        self.depth = depth.saturating_sub(1);
        let checked = check(self);
        self.depth = depth;
        checked
    }

    fn list(&mut self, rule: &Rule, items: &mut [Json<'_>]) -> Result<(), Fault> {
        count(items.len(), &rule.item_count, "items")?;
        for (index, item) in items.iter_mut().enumerate() {
            let item_rule = rule.tuple.get(index).copied().unwrap_or(rule.items);
            self.check(item_rule, item).map_err(|fault| fault.under_index(index))?;
        }
        if rule.unique {
            let mut seen = HashSet::with_capacity(items.len());
            if let Some(index) = items.iter().position(|item| !seen.insert(item.canonical())) {
                return Err(Fault::new("repeats an earlier item, and each must be unique").under_index(index));
            }
        }
        Ok(())
    }

    fn object(&mut self, rule: &Rule, object: &mut Json<'_>) -> Result<(), Fault> {
        if let Some(key) = object.repeated_key() {
            return Err(Fault::new("given more than once").under_key(key));
        }
        let Json::Object(entries) = object else { return Ok(()) };
        let (mut required, mut kept) = (0, 0);
        for index in 0..entries.len() {
            let (key, value) = &mut entries[index];
            let property = rule.property(key);
            match property {
                Some(property) if property.required => required += 1,
                Some(property)
                    if self.repair && coerce::means_absent(value, &self.rules[property.rule], self.rules) =>
                {
                    continue;
                }
                _ => {}
            }
            self.entry(rule, property.map(|property| property.rule), &mut entries[index])?;
            entries.swap(kept, index);
            kept += 1;
        }
        entries.truncate(kept);
        if required < rule.required_count {
            return Err(self.missing(rule, object));
        }
        count(kept, &rule.property_count, "properties")
    }

    /// `named` is the rule of the property that has this key.
    fn entry(
        &mut self,
        rule: &Rule,
        named: Option<RuleId>,
        (key, value): &mut Entry<'_>,
    ) -> Result<(), Fault> {
        let patterned = rule.pattern_properties.iter().filter(|(pattern, _)| pattern.is_match(key));
        let mut rules = named.into_iter().chain(patterned.map(|(_, rule)| *rule));
        let Some(first) = rules.next().or(rule.additional) else {
            return Err(match rule.pattern_properties.first() {
                Some((pattern, _)) => {
                    Fault::new(format_args!("the key must match `{pattern}`")).under_key(key)
                }
                None => {
                    Fault::unknown_key(key, rule.properties.iter().map(|property| property.name.as_str()))
                }
            });
        };
        let mut checked =
            self.check(first, value).and_then(|()| rules.try_for_each(|rule| self.check(rule, value)));
        if rule.keys != RuleId::ANY {
            let mut exact = Checker::exact(self.rules);
            checked = checked.and_then(|()| exact.check(rule.keys, &mut Json::Text(key.clone())));
        }
        checked.map_err(|fault| fault.under_key(key))
    }

    #[cold]
    fn missing(&self, rule: &Rule, object: &Json<'_>) -> Fault {
        let mut missing = rule.properties.iter().filter(|p| p.required && object.entry(&p.name).is_none());
        let Some(first) = missing.next() else { return Fault::new("a required name is missing") };
        let others: String =
            missing.map(|property| format!(". `{}` is missing too", property.name)).collect();
        let expected = self.expectation(&self.rules[first.rule]);
        Fault::new(format_args!("missing, expected {expected}{others}")).under_key(&first.name)
    }
}

fn number(rule: &Rule, value: &Json<'_>) -> Result<(), Fault> {
    let Some(number) = Number::of(value) else { return Ok(()) };
    if !(rule.minimum, rule.maximum).contains(&number) {
        let side = |bound, inclusive, exclusive| match bound {
            Bound::Included(limit) => Some(format!("{inclusive} {limit}")),
            Bound::Excluded(limit) => Some(format!("{exclusive} {limit}")),
            Bound::Unbounded => None,
        };
        let sides = [side(rule.minimum, "at least", "more than"), side(rule.maximum, "at most", "less than")];
        return Err(Fault::expected(sides.into_iter().flatten().collect::<Vec<_>>().join(" and "), value));
    }
    match rule.multiple_of {
        Some(step) if !number.is_multiple_of(step) => {
            Err(Fault::expected(format_args!("a multiple of {step}"), value))
        }
        _ => Ok(()),
    }
}

fn string(rule: &Rule, text: &str) -> Result<(), Fault> {
    // A character is one to four bytes, so the byte length often settles it.
    if !(rule.length.contains(&text.len()) && rule.length.contains(&text.len().div_ceil(4))) {
        count(text.chars().count(), &rule.length, "characters")?;
    }
    match &rule.pattern {
        Some(pattern) if !pattern.is_match(text) => {
            Err(Fault::expected(format_args!("a string that matches `{pattern}`"), &Json::Text(text.into())))
        }
        _ => Ok(()),
    }
}

fn count(count: usize, allowed: &RangeInclusive<usize>, noun: &str) -> Result<(), Fault> {
    let (bound, limit) = match (*allowed.start(), *allowed.end()) {
        _ if allowed.contains(&count) => return Ok(()),
        (least, most) if least == most => ("exactly", least),
        (least, _) if count < least => ("at least", least),
        (_, most) => ("at most", most),
    };
    Err(Fault::new(format_args!("expected {bound} {limit} {noun}, got {count}")))
}
