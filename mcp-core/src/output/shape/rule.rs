//! What the mixins say of each type, as the shaper and the schema editor ask it.

use super::declared::Declared;
use super::mixin::Transform;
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
    pub(super) fields: Vec<FieldRule>,
    pub(super) keeps: Keeps,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeps {
    All,
    Only,
    Nothing,
}

#[derive(Clone, Default)]
pub(super) struct FieldRule {
    /// The type has this field.
    pub(super) known: bool,
    /// Every `only` names it.
    pub(super) kept: bool,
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
    pub(super) fn is_guarded(&self) -> bool {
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
}

impl Rule {
    #[inline]
    pub(super) fn field(&self, name: Name) -> Option<&FieldRule> {
        self.fields.get(name.0)
    }

    /// Whether `only` and `omit` let a field through.
    #[inline]
    pub(super) fn keeps(&self, field: Option<&FieldRule>) -> bool {
        match self.keeps {
            Keeps::All => true,
            Keeps::Only => field.is_some_and(|field| field.kept),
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
            Keeps::Only => outline.forms.is_empty(),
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
