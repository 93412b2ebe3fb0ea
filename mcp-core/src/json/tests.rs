use fastrand::Rng;
use serde_json::Value;

use super::{Json, ParseError, parse};

/// What text is made of, right and wrong. The long piece moves the others across the edges of blocks.
const IN_STRINGS: [&str; 24] = [
    "a",
    " ",
    "é",
    "出",
    "🎉",
    "twenty-seven plain letters.",
    r#"\""#,
    r"\\",
    r"\/",
    r"\b",
    r"\f",
    r"\n",
    r"\r",
    r"\t",
    r"\u0000",
    r"\u00E9",
    r"\u51fa",
    r"\ud83c\udf89",
    r"\ud83c",
    r"\udf89",
    r"\u12g4",
    r"\x",
    "\n",
    "\\",
];
const VALID_IN_STRINGS: usize = 18;

fn string(random: &mut Rng) -> String {
    let choices = if random.u8(..8) == 0 { IN_STRINGS.len() } else { VALID_IN_STRINGS };
    let pieces = (0..random.usize(..40)).map(|_| IN_STRINGS[random.usize(..choices)]);
    format!("\"{}\"", pieces.collect::<String>())
}

fn number(random: &mut Rng) -> String {
    let mut part = |before: &[&str], most: usize| match before[random.usize(..before.len())] {
        "absent" => String::new(),
        before => {
            (0..=random.usize(..most)).fold(before.to_owned(), |text, _| text + &random.u8(..10).to_string())
        }
    };
    part(&["", "-"], 22) + &part(&["absent", "."], 12) + &part(&["absent", "absent", "e", "E-", "e+"], 2)
}

fn value(random: &mut Rng, depth: usize) -> String {
    let space = ["", "", " ", "\r\n\t"][random.usize(..4)];
    let count = random.usize(..4);
    let text = match random.u8(..if depth == 0 { 3 } else { 5 }) {
        0 => string(random),
        1 => number(random),
        2 => ["true", "false", "null"][random.usize(..3)].to_owned(),
        3 => format!("[{}]", Vec::from_iter((0..count).map(|_| value(random, depth - 1))).join(",")),
        _ => {
            let entries =
                (0..count).map(|n| format!("{space}\"{n}\\n\"{space}:{}", value(random, depth - 1)));
            format!("{{{}{space}}}", Vec::from_iter(entries).join(","))
        }
    };
    [space, &text, space].concat()
}

/// By default serde_json may be off in a float's last digits.
fn agrees(ours: &Json<'_>, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Json::Float(ours, _), _) => {
            theirs.as_f64().is_some_and(|it| (ours - it).abs() <= ours.abs() * 1e-15)
        }
        (Json::List(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| agrees(a, b))
        }
        (Json::Object(_), Value::Object(_)) if ours.repeated_key().is_some() => true,
        (Json::Object(ours), Value::Object(theirs)) => {
            ours.len() == theirs.len() && ours.iter().all(|(key, value)| agrees(value, &theirs[&**key]))
        }
        _ => *ours == Json::from(theirs),
    }
}

#[test]
fn it_takes_what_serde_json_takes_and_reads_the_same() {
    let (mut random, mut taken) = (Rng::with_seed(7), 0);
    for _ in 0..20_000 {
        let mut text: Vec<char> = value(&mut random, 3).chars().collect();
        let at = random.usize(..text.len());
        match random.u8(..6) {
            0 => text.truncate(at),
            1 => drop(text.remove(at)),
            2 => text[at] = char::from(*random.choice(b"\"\\,:[]{}0-. \0\x0bx").unwrap()),
            _ => {}
        }
        let text = String::from_iter(text);
        match (parse(&text, 8), serde_json::from_str::<Value>(&text)) {
            (Ok(ours), Ok(theirs)) => {
                assert!(agrees(&ours, &theirs), "{text} became {ours}");
                taken += 1;
            }
            (Err(_), Err(_)) => {}
            // Under `arbitrary_precision`, serde_json takes any exponent.
            (Err(ParseError::Expected("a number in the range of a float", _)), Ok(_))
                if *super::number::KEEPS_DIGITS => {}
            (ours, theirs) => panic!("{text} is {ours:?}, but {theirs:?} to serde_json"),
        }
    }
    assert!((8_000..16_000).contains(&taken), "{taken}");
}

#[test]
fn a_float_is_the_nearest_to_its_digits() {
    let mut random = Rng::with_seed(7);
    let mut long = Rng::with_seed(8);
    let long = (0..100_000).map(|_| {
        let (mut digits, point) =
            (long.u64(1 << 53..10_000_000_000_000_000_000).to_string(), long.usize(..16));
        digits.insert_str(point, if point == 0 { "0." } else { "." });
        digits
    });
    // Two of these lie halfway between floats, and one just past that.
    let edges =
        ["-0", "-0.0", "9007199254740993.0", "9007199254740995.0", "9007199254740993.001"].map(String::from);
    for digits in (0..20_000).map(|_| number(&mut random)).chain(long).chain(edges) {
        if let Ok(Json::Float(float, _)) = parse(&digits, 0) {
            assert_eq!(float.to_bits(), digits.parse::<f64>().unwrap().to_bits(), "{digits}");
        }
    }
}

#[test]
fn an_error_says_what_is_missing_and_where() {
    for (text, message) in [
        (r#"{"a" 1}"#, "expected `:` at byte 5"),
        ("[1,]", "expected a value at byte 3"),
        ("[1] 2", "expected the end at byte 4"),
        ("007", "expected a number without a leading zero at byte 0"),
        (r#""ab\ud83c""#, "expected both halves of a surrogate pair at byte 3"),
        ("\"a\nb\"", "expected an escape for a control character at byte 2"),
        ("[[[]]]", "the JSON is nested deeper than the limit"),
    ] {
        assert_eq!(parse(text, 2).unwrap_err().to_string(), message);
    }
}
