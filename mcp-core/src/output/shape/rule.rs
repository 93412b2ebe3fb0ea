//! Mixins, checked and merged into one rule for each type.

use super::declared::Declared;
use super::mixin::{Change, Clause, Draft, Transform};
use super::name::{Name, Names};
use super::outline::{Form, Outline};
use crate::arguments::SchemaFn;
use crate::output::media::Medium;

pub(super) const NOTHING_LEFT: &str = "a mixin omits the whole result";

/// Every rule of a server.
#[derive(Default)]
pub(crate) struct Rules {
    pub(super) all: Vec<Rule>,
    pub(super) names: Names,
    /// Some rule looks at every value, and not only at objects.
    pub(super) screens_values: bool,
}

pub(super) struct Rule {
    pub(super) target: Declared,
    pub(super) schema: Option<SchemaFn>,
    /// `None` when neither a schema nor the user has told the fields.
    pub(super) outline: Option<Outline>,
    /// Indexed by [`Name`].
    fields: Vec<FieldRule>,
    pub(super) keeps: Keeps,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeps {
    All,
    Listed,
    Nothing,
}

#[derive(Clone, Default)]
pub(super) struct FieldRule {
    /// The type has this field.
    pub(super) known: bool,
    /// Every `only` names it.
    pub(super) listed: bool,
    pub(super) hidden: bool,
    /// If there are any, the field is for callers with one of them.
    pub(super) roles: Vec<String>,
    pub(super) rename: Option<String>,
    pub(super) transforms: Vec<Transform>,
    pub(super) medium: Option<Medium>,
    /// The field is guarded, and a value without it suggests that the mixin has the wrong name.
    pub(super) expected: bool,
}

impl FieldRule {
    /// Whether the field's value must not reach everyone as it is.
    fn is_guarded(&self) -> bool {
        self.hidden || !self.roles.is_empty() || !self.transforms.is_empty()
    }

    pub(super) fn is_restyled(&self) -> bool {
        self.rename.is_some() || self.medium.is_some()
    }
}

impl Rules {
    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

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
                self.fields.iter_mut().for_each(|field| field.listed = false);
                kept.into_iter().for_each(|name| self.field_mut(name).listed = true);
                if self.keeps == Keeps::All {
                    self.keeps = Keeps::Listed;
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

    #[inline]
    pub(super) fn field(&self, name: Name) -> Option<&FieldRule> {
        self.fields.get(name.0)
    }

    fn field_mut(&mut self, name: Name) -> &mut FieldRule {
        self.fields.resize(self.fields.len().max(name.0 + 1), FieldRule::default());
        &mut self.fields[name.0]
    }

    /// Whether `only` and `omit` let a field through.
    #[inline]
    pub(super) fn keeps(&self, field: Option<&FieldRule>) -> bool {
        match self.keeps {
            Keeps::All => true,
            Keeps::Listed => field.is_some_and(|field| field.listed),
            Keeps::Nothing => false,
        }
    }

    pub(super) fn expected(&self) -> impl Iterator<Item = Name> {
        self.fields.iter().enumerate().filter(|(_, field)| field.expected).map(|(at, _)| Name(at))
    }

    /// Whether `fields` is all that is known of the type.
    #[inline]
    pub(super) fn is_listed_by_hand(&self) -> bool {
        self.schema.is_none() && self.outline.is_some()
    }

    /// Whether `only` or `omit` must drop the fields of any argument that the type flattens.
    pub(super) fn trims_flattened_argument(&self) -> bool {
        self.keeps != Keeps::All && self.outline.as_ref().is_some_and(|outline| outline.flattens_argument)
    }

    /// Whether an object with these keys could flatten any argument, so that every key could be the type's.
    pub(super) fn claims_all(&self, keys: &[Option<Name>]) -> bool {
        // A list does not tell which fields every instantiation has, so any one of them is a sign.
        let is_listed = |key: &Name| self.field(*key).is_some_and(|field| field.known);
        self.trims_flattened_argument()
            && match self.schema {
                Some(_) => self.forms().iter().any(|form| form.is_within(keys)),
                None => keys.iter().flatten().any(is_listed),
            }
    }

    /// Whether `only` or `omit` must drop the fields of any argument that a variant holds.
    pub(super) fn trims_held_argument(&self) -> bool {
        let is_enum = |outline: &Outline| !outline.variants.is_empty() || !outline.contents.is_empty();
        self.keeps != Keeps::All && self.target.is_generic() && self.outline.as_ref().is_some_and(is_enum)
    }

    pub(super) fn forms(&self) -> &[Form] {
        self.outline.as_ref().map_or(&[], |outline| &outline.forms)
    }

    /// Whether the type could be what calls itself `name` to serde.
    pub(super) fn answers_to(&self, name: &str) -> bool {
        name == self.target.ident()
            || self.outline.as_ref().is_some_and(|outline| outline.title.as_deref() == Some(name))
    }

    /// Whether some part of the rule is too broad to apply to every object that could be the type.
    pub(super) fn needs_likeness(&self) -> bool {
        self.keeps != Keeps::All || self.fields.iter().any(FieldRule::is_restyled)
    }

    pub(super) fn has_unforeseen(&self, keys: &[Option<Name>]) -> bool {
        self.outline.iter().flat_map(|outline| &outline.unforeseen).any(|&name| keys.contains(&Some(name)))
    }

    pub(super) fn is_open(&self) -> bool {
        self.outline.as_ref().is_some_and(|outline| outline.open)
    }

    /// Whether untyped JSON could hold what this rule drops, with no key to show it.
    pub(super) fn is_blind(&self) -> bool {
        self.outline.as_ref().is_some_and(|outline| match self.keeps {
            Keeps::All => false,
            Keeps::Listed => outline.forms.is_empty(),
            Keeps::Nothing => outline.forms.is_empty() || outline.featureless,
        })
    }

    pub(super) fn blindness(&self) -> String {
        format!(
            "Mixin<{}> cannot be upheld: the result holds untyped JSON, where a type without fields cannot be \
             recognized. Return a typed value there, or hide the fields that hold this type",
            self.target.path
        )
    }
}
