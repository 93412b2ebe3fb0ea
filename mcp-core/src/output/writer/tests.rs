use std::collections::BTreeMap;
use std::fmt;
use std::net::Ipv4Addr;

use fastrand::Rng;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Bounds, WriteError, write, write_str};

const ROOMY: Bounds = Bounds { depth: 64, bytes: 1 << 20 };

fn written(value: &impl Serialize, bounds: Bounds) -> Result<String, WriteError> {
    let mut out = b"kept".to_vec();
    let outcome = write(&mut out, value, bounds);
    let text = String::from_utf8(out).unwrap().strip_prefix("kept").unwrap().to_owned();
    assert!(outcome.is_ok() || text.is_empty(), "an error left {text}");
    outcome.map(|()| text)
}

#[derive(Serialize)]
struct Unit;

#[derive(Serialize)]
struct Pair(i8, Box<Sample>);

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Id(Option<i64>);

/// Reaches every method of serde's data model.
#[derive(Serialize)]
enum Sample {
    Nothing,
    Scalars(bool, char, u8, i16, u32, i64, u128, i128, f32, f64, (), Unit),
    Text(String),
    Bytes(std::ffi::CString),
    Displayed(#[serde(serialize_with = "displayed")] String, Ipv4Addr),
    Json(Value),
    Optional(Option<Box<Sample>>),
    List(Vec<Sample>),
    Tuple((Pair, [u8; 0])),
    Keys(BTreeMap<Id, u8>, BTreeMap<bool, u8>, BTreeMap<char, u8>),
    Flat {
        #[serde(flatten)]
        rest: BTreeMap<String, Sample>,
    },
    Fields {
        #[serde(rename = "a\"\n")]
        odd: Result<u8, ()>,
        range: std::ops::Range<u16>,
    },
}

fn displayed<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{text}-{text:?}"))
}

fn text(rng: &mut Rng) -> String {
    let length = [rng.usize(..20), rng.usize(..200), rng.usize(..7000)][rng.usize(..3)];
    let odds = rng.u32(1..100);
    let odd = ['"', '\\', '\n', '\0', '\x1f', '\x7f', 'é', '你', '🎉', '\u{2028}', '/', '\t'];
    (0..length)
        .map(|_| if rng.u32(..odds) == 0 { rng.choice(odd).unwrap() } else { rng.alphanumeric() })
        .collect()
}

fn sample(rng: &mut Rng, depth: u32) -> Sample {
    let inner = |rng: &mut Rng| sample(rng, depth - 1);
    match rng.u8(..if depth == 0 { 8 } else { 12 }) {
        0 => Sample::Nothing,
        1 => Sample::Scalars(
            rng.bool(),
            rng.char(..),
            rng.u8(..),
            rng.i16(..),
            rng.u32(..),
            rng.i64(..),
            rng.u128(..),
            rng.i128(..),
            f32::from_bits(rng.u32(..)),
            [f64::from_bits(rng.u64(..)), rng.f64(), f64::NAN, -0.0, 1e21][rng.usize(..5)],
            (),
            Unit,
        ),
        2 => Sample::Text(text(rng)),
        3 => Sample::Bytes(std::ffi::CString::new(vec![rng.u8(1..); rng.usize(..4)]).unwrap()),
        4 => Sample::Displayed(text(rng), rng.u32(..).into()),
        5 => Sample::Json(json!({ "z": rng.f64(), "a": [rng.i64(..), null, {}], text(rng): [] })),
        6 => Sample::Keys([(Id(Some(rng.i64(..))), 1)].into(), [(rng.bool(), 2)].into(), [('"', 3)].into()),
        7 => Sample::Fields { odd: Ok(rng.u8(..)), range: 0..rng.u16(..) },
        8 => Sample::Optional(rng.bool().then(|| Box::new(inner(rng)))),
        9 => Sample::List((0..rng.u8(..5)).map(|_| inner(rng)).collect()),
        10 => Sample::Tuple((Pair(rng.i8(..), Box::new(inner(rng))), [])),
        _ => Sample::Flat { rest: (0..rng.u8(..4)).map(|_| (text(rng), inner(rng))).collect() },
    }
}

#[test]
fn output_equals_serde_json_and_the_size_bound_is_exact() {
    for seed in 0..1500 {
        let value = sample(&mut Rng::with_seed(seed), 4);
        let expected = serde_json::to_string(&value).unwrap();
        let within = |bytes| written(&value, Bounds { bytes, ..ROOMY });
        assert_eq!(within(expected.len() - 1), Err(WriteError::TooLarge), "seed {seed}");
        assert_eq!(within(expected.len()), Ok(expected), "seed {seed}");
    }
}

#[test]
fn strings_equal_serde_json() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let mut dense =
            |letters: &[char]| (0..rng.usize(..5000)).map(|_| rng.choice(letters).unwrap()).collect();
        for text in [
            dense(&['"']),
            dense(&['"', '\\', 'a', 'é']),
            dense(&['"', '\x1f']),
            dense(&['\n', '\r', '\t', 'a']),
            text(rng),
        ] {
            let mut out = Vec::new();
            write_str(&mut out, &text);
            assert_eq!(out, serde_json::to_vec(&text).unwrap(), "seed {seed}");
        }
    }
}

#[test]
fn the_depth_bound_counts_brackets() {
    let within = |depth| written(&json!([{ "a": [1] }, []]), Bounds { depth, ..ROOMY });
    assert_eq!(within(3).unwrap(), r#"[{"a":[1]},[]]"#);
    assert_eq!(within(2), Err(WriteError::TooDeep));
}

#[derive(Clone, Copy)]
enum Endless {
    Map,
    Newtype,
    Option,
    List,
    Text,
}

impl Serialize for Endless {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Map => serializer.collect_map([("parent", self)]),
            Self::Newtype => serializer.serialize_newtype_struct("Endless", self),
            Self::Option => serializer.serialize_some(self),
            Self::List => serializer.collect_seq(std::iter::repeat(())),
            Self::Text => serializer.collect_str(self),
        }
    }
}

impl fmt::Display for Endless {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        std::iter::repeat("and on ").try_for_each(|words| formatter.write_str(words))
    }
}

#[test]
fn endless_values_stop_at_a_bound() {
    for cycle in [Endless::Map, Endless::Newtype, Endless::Option] {
        assert_eq!(written(&cycle, ROOMY), Err(WriteError::TooDeep));
    }
    for stream in [Endless::List, Endless::Text] {
        assert_eq!(written(&stream, Bounds { bytes: 1000, ..ROOMY }), Err(WriteError::TooLarge));
    }
}

#[test]
fn a_raw_value_is_made_compact_and_counts_toward_depth() {
    let raw = RawValue::from_string("{ \"a [\\\" b\\\\\" :\r\n\t[ 1.50 , { } ] }".into()).unwrap();
    let within = |depth| written(&(&raw, "a b"), Bounds { depth, ..ROOMY });
    assert_eq!(within(4).unwrap(), r#"[{"a [\" b\\":[1.50,{}]},"a b"]"#);
    assert_eq!(within(3), Err(WriteError::TooDeep));
}

#[test]
fn a_nested_err_fails_without_being_read() {
    let outcome = written(&[Some(Ok(1)), Some(Err("secret"))], ROOMY);
    assert_eq!(outcome, Err(WriteError::Failed("the value holds an `Err`".into())));
}

#[test]
fn a_key_that_json_cannot_hold_fails() {
    assert!(matches!(written(&BTreeMap::from([((1, 2), 3)]), ROOMY), Err(WriteError::Failed(_))));
}
