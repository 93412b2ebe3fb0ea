//! Checks the mixins, and merges them into one rule for each type.

use super::declared::Declared;
use super::mixin::{Change, Clause, Draft};
use super::name::{Name, Names};
use super::outline::{Form, Outline};
use super::rule::{FieldRule, Keeps, Rule, Rules};

impl Rules {
    /// # Errors
    ///
    /// One message for each mixin that cannot be upheld.
    pub(crate) fn compile(drafts: Vec<Draft>) -> Result<Self, Vec<String>> {
        let mut merged = Vec::<Draft>::new();
        for draft in drafts.into_iter().filter(|draft| !draft.clauses.is_empty()) {
            let path = Declared::parse(draft.type_name).path;
            match merged.iter_mut().find(|earlier| Declared::parse(earlier.type_name).path == path) {
                Some(earlier) => {
                    earlier.schema = earlier.schema.or(draft.schema);
                    earlier.clauses.extend(draft.clauses);
                }
                None => merged.push(draft),
            }
        }
        let (mut rules, mut problems) = (Self::default(), Vec::new());
        for draft in merged {
            match Rule::compile(&draft, &mut rules.names) {
                Ok(rule) => rules.all.push(rule),
                Err(problem) => problems.push(format!("{draft:?} {problem}")),
            }
        }
        rules.screens_values = rules.all.iter().any(|rule| rule.keeps == Keeps::Nothing || rule.is_blind());
        if problems.is_empty() { Ok(rules) } else { Err(problems) }
    }
}

impl Rule {
    fn compile(draft: &Draft, names: &mut Names) -> Result<Self, String> {
        let target = Declared::parse(draft.type_name);
        let mut rule = Self {
            target,
            schema: draft.schema,
            outline: draft.schema.map(|schema| Outline::of(target, schema, names)),
            fields: Vec::new(),
            keeps: Keeps::All,
        };
        if !rule.target.is_nominal() {
            return Err("is not about a struct or enum: name the type that has the fields".into());
        }
        for clause in &draft.clauses {
            if let Clause::Fields(fields) = clause {
                let fields: Vec<_> = fields.iter().map(|field| names.add(field)).collect();
                rule.outline.get_or_insert_with(|| Outline::blank(target)).declare(&fields);
            }
        }
        for name in rule.outline.iter().flat_map(Outline::fields).collect::<Vec<_>>() {
            rule.field_mut(name).known = true;
        }
        draft.clauses.iter().try_for_each(|clause| rule.add(clause, names))?;
        rule.check(names)?;
        rule.settle();
        Ok(rule)
    }

    fn add(&mut self, clause: &Clause, names: &mut Names) -> Result<(), String> {
        match clause {
            Clause::Field(field, change) => {
                let name = self.existing(field, names)?;
                let field = self.field_mut(name);
                match change.clone() {
                    Change::Hide => field.hidden = true,
                    Change::HideUnless(role) => field.roles.push(role),
                    Change::Rename(to) => field.rename = Some(to),
                    Change::Transform(transform) => field.transforms.push(transform),
                    Change::Medium(medium) => field.medium = Some(medium),
                }
            }
            Clause::Only(fields) => {
                let mut kept =
                    fields.iter().map(|field| self.existing(field, names)).collect::<Result<Vec<_>, _>>()?;
                kept.retain(|&name| self.keeps(self.field(name)));
                self.fields.iter_mut().for_each(|field| field.kept = false);
                kept.into_iter().for_each(|name| self.field_mut(name).kept = true);
                if self.keeps == Keeps::All {
                    self.keeps = Keeps::Only;
                }
            }
            Clause::Omit => self.keeps = Keeps::Nothing,
            Clause::Fields(_) => {}
        }
        Ok(())
    }

    /// The name of a field that the type has, or may have for all that is known.
    fn existing(&self, field: &str, names: &mut Names) -> Result<Name, String> {
        let name = names.add(field);
        match &self.outline {
            Some(outline) if !outline.open && !outline.fields().any(|known| known == name) => {
                let mut known: Vec<_> = outline.fields().map(|name| names.spelling(name)).collect();
                known.sort_unstable();
                known.dedup();
                Err(format!(
                    "names `{field}`, but the type's fields in JSON are [{}]. \
                     If it has a field that its schema does not show, add that with `.fields([..])`",
                    known.join(", ")
                ))
            }
            _ => Ok(name),
        }
    }

    /// Refuses what could not be upheld in a result.
    fn check(&self, names: &Names) -> Result<(), String> {
        if self.keeps != Keeps::All && self.outline.is_none() {
            return Err("cannot uphold `only` or `omit` where the type is flattened or passed through `json!`, \
                 because its fields are unknown: derive `JsonSchema` for it, or list them with `.fields([..])`"
                .into());
        }
        let is_vague = |form: &Form| form.required.is_empty() && !form.fields.is_empty();
        if self.trims_flattened_argument() && self.schema.is_some() && self.forms().iter().any(is_vague) {
            return Err(format!(
                "cannot uphold `only` or `omit` for other generic arguments, because no field is known to be \
                 in every instantiation: name the type with `()` for each argument, as in `{}<()>`, or use `hide`",
                self.target.ident()
            ));
        }
        let sent =
            || self.fields.iter().enumerate().filter(|(_, field)| !field.hidden && self.keeps(Some(field)));
        for (at, to) in sent().filter_map(|(at, field)| Some((at, field.rename.as_deref()?))) {
            let clashes = |(other, field): (usize, &FieldRule)| {
                let own = field.known.then(|| names.spelling(Name(other)));
                other != at && field.rename.as_deref().or(own) == Some(to)
            };
            if sent().any(clashes) {
                return Err(format!(
                    "renames `{}` to `{to}`, which another field is called",
                    names.spelling(Name(at))
                ));
            }
        }
        Ok(())
    }

    /// Works out what every value of the type must show, and forgets the forms that nothing here affects.
    fn settle(&mut self) {
        for (at, field) in self.fields.iter_mut().enumerate() {
            let promised = |outline: &Outline| {
                matches!(outline.forms.as_slice(), [form] if form.required.contains(&Name(at)))
                    && !outline.featureless
            };
            field.expected =
                field.is_guarded() && (self.schema.is_none() || self.outline.as_ref().is_some_and(promised));
        }
        if let Some(outline) =
            self.outline.as_mut().filter(|outline| !outline.open && self.keeps == Keeps::All)
        {
            let affected =
                |name: &Name| self.fields[name.0].is_guarded() || self.fields[name.0].is_restyled();
            outline.forms.retain(|form| form.fields.iter().any(affected));
        }
    }

    fn field_mut(&mut self, name: Name) -> &mut FieldRule {
        self.fields.resize(self.fields.len().max(name.0 + 1), FieldRule::default());
        &mut self.fields[name.0]
    }
}
