//! Seeded properties over generated nestings.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use serde::Serializer;
use serde_json::value::{RawValue, to_raw_value};

use super::*;

/// Every way to hold a value, each of which can hold any other.
#[derive(Serialize, JsonSchema)]
enum Nest {
    Article(Article),
    Ticket(Ticket),
    Empty,
    List(Vec<Nest>),
    Map(BTreeMap<String, Nest>),
    Shared(Option<Arc<Nest>>),
    Pair(Box<Nest>, Article),
    Fields { inner: Box<Nest>, ticket: Flat<Ticket> },
    Flat(Flat<Article>),
    FlatTwice(Flat<Tagged<Arc<Article>>>),
    FlatVariant(Flat<Variant>),
    Tagged(Tagged<Article>),
    Adjacent(Adjacent),
    Untagged(Untagged<Article>),
    Transparent(Transparent),
    With(#[serde(serialize_with = "forward")] Article),
    Json(Value),
    Raw(#[schemars(with = "Value")] Box<RawValue>),
}

/// Once flattened, serde buffers these and passes them on under a type of its own.
#[derive(Serialize, JsonSchema)]
enum Variant {
    Fields { inner: Box<Nest> },
    Tuple(Article, Box<Nest>),
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    Item(Article, Box<Nest>),
}

#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
struct Transparent(Article);

fn forward<S: Serializer>(article: &Article, serializer: S) -> Result<S::Ok, S::Error> {
    article.serialize(serializer)
}

fn nest(rng: &mut Rng, depth: u8, untyped: bool) -> Nest {
    let inner = |rng: &mut Rng| nest(rng, depth - 1, untyped);
    // To a serializer, a map in a buffered variant is untyped.
    let buffered = |rng: &mut Rng| nest(rng, if untyped { depth - 1 } else { 0 }, untyped);
    let kinds = if untyped { 19 } else { 17 };
    match rng.u8(if depth == 0 { 0..9 } else { depth.min(3) * 2..kinds }) {
        0 => Nest::Article(article()),
        1 => Nest::Ticket(TICKET),
        2 => Nest::Empty,
        3 => Nest::Flat(flat(article())),
        4 => Nest::FlatTwice(flat(Tagged::Item(article().into()))),
        5 => Nest::Tagged(Tagged::Item(article())),
        6 => Nest::Untagged(Untagged::Item(article())),
        7 => Nest::Transparent(Transparent(article())),
        8 => Nest::With(article()),
        9 => Nest::List((0..rng.u8(..4)).map(|_| inner(rng)).collect()),
        10 => Nest::Map((0..rng.u8(..4)).map(|key| (format!("\"{key}"), inner(rng))).collect()),
        11 => Nest::Shared(Some(inner(rng).into())),
        12 => Nest::Pair(inner(rng).into(), article()),
        13 => Nest::Fields { inner: inner(rng).into(), ticket: flat(TICKET) },
        14 => Nest::FlatVariant(flat(Variant::Fields { inner: buffered(rng).into() })),
        15 => Nest::FlatVariant(flat(Variant::Tuple(article(), buffered(rng).into()))),
        16 => Nest::Adjacent(Adjacent::Item(article(), inner(rng).into())),
        17 => Nest::Json(json!(inner(rng))),
        _ => Nest::Raw(to_raw_value(&inner(rng)).unwrap()),
    }
}

fn nests(untyped: bool) -> impl Iterator<Item = (u64, Nest)> {
    (0..400).map(move |seed| (seed, nest(&mut Rng::with_seed(seed), 5, untyped)))
}

fn guards() -> [Site; 5] {
    let articles = Mixin::<Article>::new;
    [
        articles().hide("internal_notes"),
        articles().hide_unless("internal_notes", "editor").rename("title", "headline"),
        articles().only(["id", "title"]),
        articles().transform("internal_notes", |notes: String| notes.len()),
        articles().omit(),
    ]
    .map(site)
}

#[test]
fn a_guarded_value_never_appears_and_the_result_fits_its_schema() {
    for (guard, site) in guards().iter().enumerate() {
        let validator = jsonschema::validator_for(&site.schema::<Nest>()).unwrap();
        for (seed, nest) in nests(true) {
            let shaped = site.json(&nest);
            assert!(!shaped.to_string().contains(SECRET), "guard {guard}, seed {seed}: {shaped}");
            assert!(validator.is_valid(&shaped), "guard {guard}, seed {seed}: {shaped}");
        }
    }
}

#[test]
fn hiding_removes_nothing_else_from_typed_values() {
    let [hiding, ..] = guards();
    for (seed, nest) in nests(false) {
        let expected =
            serde_json::to_string(&nest).unwrap().replace(&format!(r#","internal_notes":"{SECRET}""#), "");
        assert_eq!(hiding.text(&nest).unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn without_a_rule_that_applies_the_bytes_are_those_of_serde_json() {
    #[derive(Serialize)]
    struct Absent;
    for site in [Site::default(), site(Mixin::<Absent>::new().hide("absent"))] {
        for (seed, nest) in nests(true) {
            assert_eq!(site.text(&nest).unwrap(), serde_json::to_string(&nest).unwrap(), "seed {seed}");
        }
    }
}

#[test]
fn a_cycle_ends_if_serde_calls_the_serializer_on_each_turn() {
    #[derive(Serialize)]
    #[serde(transparent)]
    struct Link(Option<&'static Link>);
    #[derive(Serialize)]
    enum Kind {
        Child(&'static Flat<Kind>),
    }
    static LINK: Link = Link(Some(&LINK));
    static NODE: Flat<Kind> = Flat { score: 9, inner: Kind::Child(&NODE) };
    for site in [Site::default(), site(Mixin::<Kind>::new().hide("absent"))] {
        assert_eq!(site.text(&LINK), Err(WriteError::TooDeep));
        assert_eq!(site.text(&NODE), Err(WriteError::TooDeep));
    }
}
