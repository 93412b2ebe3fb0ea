//! Schemas in the form that is quick to check.

mod compile;

use std::cmp::Ordering;
use std::ops::{Bound, Index, RangeInclusive};

use regex_lite::Regex;

use crate::json::Json;

pub(super) use compile::Source;

/// The rules of one method. They refer to each other by index, since a schema may be recursive.
#[derive(Debug)]
pub(super) struct Rules(Vec<Rule>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RuleId(usize);

impl RuleId {
    /// Admits any value.
    pub(super) const ANY: Self = Self(0);
}

impl Index<RuleId> for Rules {
    type Output = Rule;

    fn index(&self, id: RuleId) -> &Rule {
        &self.0[id.0]
    }
}

#[derive(Debug)]
pub(super) struct Rule {
    pub(super) kinds: Kinds,
    /// When there are any, the value must fit one of them, and they hold every other constraint.
    pub(super) branches: Vec<RuleId>,
    pub(super) choices: Option<Vec<Json<'static>>>,
    pub(super) excluded: Vec<Json<'static>>,

    pub(super) minimum: Bound<Number>,
    pub(super) maximum: Bound<Number>,
    pub(super) multiple_of: Option<Number>,
    /// The number becomes an `f32` or an `f64`, which has no use for further digits.
    pub(super) binary: bool,

    pub(super) length: RangeInclusive<usize>,
    pub(super) pattern: Option<Regex>,
    /// The string is a date, an id or the like, and so cannot be empty.
    pub(super) formatted: bool,

    pub(super) item_count: RangeInclusive<usize>,
    pub(super) tuple: Vec<RuleId>,
    pub(super) items: RuleId,
    pub(super) unique: bool,

    pub(super) property_count: RangeInclusive<usize>,
    /// Sorted by [`Property::order`].
    pub(super) properties: Vec<Property>,
    pub(super) required_count: usize,
    pub(super) pattern_properties: Vec<(Regex, RuleId)>,
    /// The rule for other keys, which are refused without one.
    pub(super) additional: Option<RuleId>,
    pub(super) keys: RuleId,
}

#[derive(Debug)]
pub(super) struct Property {
    pub(super) name: String,
    pub(super) rule: RuleId,
    pub(super) required: bool,
}

impl Property {
    /// Length first, as it settles most comparisons without reading the names.
    fn order(name: &str) -> (usize, &str) {
        (name.len(), name)
    }
}

impl Rule {
    fn any() -> Self {
        Self {
            kinds: Kinds::ALL,
            branches: Vec::new(),
            choices: None,
            excluded: Vec::new(),
            minimum: Bound::Unbounded,
            maximum: Bound::Unbounded,
            multiple_of: None,
            binary: false,
            length: 0..=usize::MAX,
            pattern: None,
            formatted: false,
            item_count: 0..=usize::MAX,
            tuple: Vec::new(),
            items: RuleId::ANY,
            unique: false,
            property_count: 0..=usize::MAX,
            properties: Vec::new(),
            required_count: 0,
            pattern_properties: Vec::new(),
            additional: Some(RuleId::ANY),
            keys: RuleId::ANY,
        }
    }

    pub(super) fn property(&self, name: &str) -> Option<&Property> {
        let found =
            self.properties.binary_search_by_key(&Property::order(name), |p| Property::order(&p.name));
        found.ok().map(|index| &self.properties[index])
    }

    /// What a message says was expected.
    pub(super) fn expectation(&self) -> String {
        match &self.choices {
            Some(choices) => one_of(choices.iter()),
            None => self.kinds.names().collect::<Vec<_>>().join(" or "),
        }
    }
}

pub(super) fn one_of<'a>(choices: impl Iterator<Item = &'a Json<'a>>) -> String {
    match choices.map(Json::to_string).collect::<Vec<_>>().as_slice() {
        [only] => only.clone(),
        several => format!("one of {}", several.join(", ")),
    }
}

/// A set of JSON types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Kinds(u8);

impl Kinds {
    pub(super) const NONE: Self = Self(0);
    pub(super) const NULL: Self = Self(1);
    pub(super) const BOOLEAN: Self = Self(2);
    pub(super) const INTEGER: Self = Self(4);
    pub(super) const NUMBER: Self = Self(4 | 8);
    pub(super) const STRING: Self = Self(16);
    pub(super) const ARRAY: Self = Self(32);
    pub(super) const OBJECT: Self = Self(64);
    const ALL: Self = Self(127);

    const NAMED: [(Self, &str, &str); 7] = [
        (Self::STRING, "string", "a string"),
        (Self::NUMBER, "number", "a number"),
        (Self::INTEGER, "integer", "an integer"),
        (Self::BOOLEAN, "boolean", "a boolean"),
        (Self::ARRAY, "array", "an array"),
        (Self::OBJECT, "object", "an object"),
        (Self::NULL, "null", "null"),
    ];

    pub(super) fn of(value: &Json<'_>) -> Self {
        match value {
            Json::Null => Self::NULL,
            Json::Bool(_) => Self::BOOLEAN,
            Json::Integer(_) => Self::INTEGER,
            Json::Float(..) => Self::NUMBER,
            Json::Text(_) => Self::STRING,
            Json::List(_) => Self::ARRAY,
            Json::Object(_) => Self::OBJECT,
        }
    }

    pub(super) fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Leaves out null, which clients are not offered, and integer where any number will do.
    fn names(self) -> impl Iterator<Item = &'static str> {
        let implied = move |kind| {
            (kind == Self::NULL && self != kind) || (kind == Self::INTEGER && self.contains(Self::NUMBER))
        };
        let named = Self::NAMED.into_iter().filter(move |(kind, ..)| self.contains(*kind) && !implied(*kind));
        named.map(|(.., name)| name).chain((self == Self::NONE).then_some("nothing"))
    }
}

/// A number that compares exactly where both sides are integers.
#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub(super) fn of(value: &Json<'_>) -> Option<Self> {
        match value {
            Json::Integer(integer) => Some(Self::Integer(*integer)),
            Json::Float(float, _) => Some(Self::Float(*float)),
            _ => None,
        }
    }

    fn float(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    pub(super) fn is_multiple_of(self, step: Self) -> bool {
        if let (Self::Integer(value), Self::Integer(step)) = (self, step) {
            return value.checked_rem(step) == Some(0);
        }
        // 0.3 is three times 0.1 in the client's decimal, though not quite in binary.
        let steps = self.float() / step.float();
        (steps - steps.round()).abs() <= 4.0 * f64::EPSILON * steps.abs()
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a.partial_cmp(b),
            _ => self.float().partial_cmp(&other.float()),
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}
