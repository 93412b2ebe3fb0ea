//! The repairs that lose nothing.

use super::rule::{Kinds, Rule, Rules};
use crate::json::{self, Json};

/// The same value in one of the `wanted` kinds, for a value that is of none of them.
pub(super) fn convert(value: &Json<'_>, wanted: Kinds, depth: usize) -> Option<Json<'static>> {
    let converted = match value {
        Json::Float(float, None) if wanted.contains(Kinds::INTEGER) => Json::Integer(json::whole(*float)?),
        Json::Integer(integer) => Json::Text(integer.to_string().into()),
        Json::Text(text) if text.eq_ignore_ascii_case("true") => Json::Bool(true),
        Json::Text(text) if text.eq_ignore_ascii_case("false") => Json::Bool(false),
        Json::Text(text) => match (text.parse(), text.starts_with(['0', '+'])) {
            // Wider than the integers that the parser keeps exact.
            (Ok(integer), false) => Json::Integer(integer),
            _ => match json::parse(text, depth).ok()? {
                float @ Json::Float(..) if !wanted.contains(Kinds::NUMBER) => convert(&float, wanted, depth)?,
                parsed => parsed.into_owned(),
            },
        },
        _ => return None,
    };
    wanted.contains(Kinds::of(&converted)).then_some(converted)
}

/// The one choice that differs from `value` in letter case alone.
pub(super) fn recase<'a>(value: &Json<'_>, choices: &'a [Json<'static>]) -> Option<&'a Json<'static>> {
    let text = value.as_str()?;
    let mut alike =
        choices.iter().filter(|choice| choice.as_str().is_some_and(|c| folded(c).eq(folded(text))));
    alike.next().filter(|_| alike.next().is_none())
}

fn folded(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}

/// Whether `value`, given for something optional, is a client's way of leaving it out.
pub(super) fn means_absent(value: &Json<'_>, rule: &Rule, rules: &Rules) -> bool {
    match value {
        Json::Null => !rule.kinds.contains(Kinds::NULL),
        Json::Text(text) if text == "null" && rule.kinds.contains(Kinds::NULL) => false,
        Json::Text(text) => matches!(&**text, "" | "null") && !takes_text(value, rule, rules),
        _ => false,
    }
}

/// Whether `value` is null inside a string, where null fits and the string does not.
#[inline]
pub(super) fn means_null(value: &Json<'_>, rule: &Rule, rules: &Rules) -> bool {
    rule.kinds.contains(Kinds::NULL) && value.as_str() == Some("null") && !takes_text(value, rule, rules)
}

/// Whether a string may be meant as a string.
pub(super) fn takes_text(text: &Json<'_>, rule: &Rule, rules: &Rules) -> bool {
    let chosen = |choices: &Vec<Json<'static>>| choices.contains(text) || recase(text, choices).is_some();
    (rule.kinds.contains(Kinds::STRING) && !rule.formatted && rule.choices.as_ref().is_none_or(chosen))
        || rule.branches.iter().any(|branch| takes_text(text, &rules[*branch], rules))
}
