//! Which template a URI fits, and how it is cut into variables.

use fastrand::Rng;
use mcp_core::{Server, mcp_provider};
use serde_json::{Value, json};

use super::{read, text};
use crate::wire::{Client, HANDSHAKE, assert_has, server};

/// Serves any template of the variables `a`, `b` and `c`.
struct Three(String);

#[mcp_provider]
impl Three {
    #[mcp_resource(uri = &self.0)]
    fn three(&self, a: &str, b: &str, c: &str) -> Value {
        json!([a, b, c])
    }
}

/// Serves any template of the variable `a`, and says which it is.
struct One(String);

#[mcp_provider]
impl One {
    #[mcp_resource(uri = &self.0)]
    fn one(&self, _a: Option<&str>) -> &str {
        &self.0
    }
}

/// Every way to cut `rest` into variables, each followed by its literal. It tries them all.
fn cuts(rest: &str, parts: &[(bool, String)]) -> Vec<Vec<String>> {
    let Some(((reserved, literal), later)) = parts.split_first() else {
        return if rest.is_empty() { vec![Vec::new()] } else { Vec::new() };
    };
    let ends = (1..=rest.len()).filter(|end| *reserved || !rest[..*end].contains(['/', '?', '#']));
    let fitting = ends.filter_map(|end| Some((&rest[..end], rest[end..].strip_prefix(literal)?)));
    let with_first = |(value, rest): (&str, &str)| {
        let all = cuts(rest, later).into_iter();
        all.map(|others| [vec![value.to_owned()], others].concat()).collect::<Vec<_>>()
    };
    fitting.flat_map(with_first).collect()
}

fn word(rng: &mut Rng, shortest: usize, longest: usize) -> String {
    (0..rng.usize(shortest..=longest))
        .map(|_| rng.choice("xxxyy--./?".chars().collect::<Vec<_>>()).unwrap())
        .collect()
}

#[tokio::test]
async fn a_uri_fits_exactly_when_some_cut_does() {
    let (mut rng, mut fitting, mut ambiguous) = (Rng::with_seed(6570), 0, 0);
    for _ in 0..150 {
        let reserved = rng.usize(..4);
        let parts: Vec<_> =
            (0..3).map(|at| (at == reserved, word(&mut rng, usize::from(at < 2), 2))).collect();
        let expression = |((reserved, literal), name): (&(bool, String), char)| {
            format!("{{{}{name}}}{literal}", if *reserved { "+" } else { "" })
        };
        let template = format!("t:{}", parts.iter().zip('a'..).map(expression).collect::<String>());
        let client = Client::of(Three(template.clone()));
        for _ in 0..30 {
            let mut rest: String = parts.iter().map(|(_, literal)| word(&mut rng, 1, 3) + literal).collect();
            if rng.u8(..4) == 0 {
                rest.remove(rng.usize(..rest.len()));
            }
            let reply = read(&client, &format!("t:{rest}")).await.message();
            let found = reply["result"]["contents"][0]["text"].as_str();
            let found: Option<Vec<String>> = found.map(|json| serde_json::from_str(json).unwrap());
            // Variables are as short as they can be, from both ends towards the reserved one or else the last.
            let order: &[usize] = [&[2, 1], &[0, 2], &[0, 1]][reserved.min(2)];
            let all = cuts(&rest, &parts);
            let best = all.iter().min_by_key(|cut| order.iter().map(|at| cut[*at].len()).collect::<Vec<_>>());
            assert_eq!(found.as_ref(), best, "{template} on t:{rest}");
            fitting += usize::from(!all.is_empty());
            ambiguous += usize::from(all.len() > 1);
        }
    }
    assert!((1000..3500).contains(&fitting) && ambiguous > 100, "{fitting} fit, {ambiguous} in several ways");
}

#[tokio::test]
async fn a_long_near_miss_needs_no_backtracking() {
    // To try each cut would take 10^11 steps.
    let client = Client::of(Three("t:{a}-{b}-{c}.md".into())).speaking(HANDSHAKE);
    let dashes = "-".repeat(500_000);
    assert_eq!(read(&client, &format!("t:{dashes}/.md")).await.codes(), (200, -32002));
    assert!(text(&client, &format!("t:{dashes}.md")).await.starts_with(r#"["-","-","---"#));
}

#[tokio::test]
async fn values_are_decoded_once_and_after_the_cut() {
    let client = Client::of(Three("t://{a}/{b}/{+c}".into())).speaking(HANDSHAKE);
    for (uri, values) in [
        ("t://x%2Fy/%2541/a+b/100%", ["x/y", "%41", "a+b/100%"]),
        ("t://é/%c3%a9/two words", ["é", "é", "two words"]),
    ] {
        assert_eq!(text(&client, uri).await, json!(values).to_string());
    }
}

#[tokio::test]
async fn the_most_specific_template_serves_whatever_the_order() {
    struct Fixed;

    #[mcp_provider]
    impl Fixed {
        #[mcp_resource(uri = "t://docs/new")]
        fn new_page(&self) -> &str {
            "t://docs/new"
        }
    }

    let mut cases = [
        ("t://{+a}", "t://other"),
        ("t://docs/{+a}", "t://docs/x/y"),
        ("t://docs/{a}", "t://docs/x"),
        ("t://docs/{+a}/history", "t://docs/x/history"),
        ("t://docs/new{?a}", "t://docs/new?a=1"),
    ];
    for _ in 0..2 {
        let builder =
            cases.iter().fold(Server::builder("t", "1"), |all, case| all.provider(One(case.0.into())));
        let client = Client::new(builder.provider(Fixed));
        for (template, uri) in cases.into_iter().chain([("t://docs/new", "t://docs/new")]) {
            assert_eq!(text(&client, uri).await, template);
        }
        cases.reverse();
    }
}

#[test]
fn a_template_that_cannot_be_matched_is_refused() {
    for (template, cause) in [
        ("{a}/{b}/{c}", "scheme"),
        ("t://a b/{a}/{b}/{c}", "no spaces"),
        ("t://café/{a}/{b}/{c}", "percent-encoded"),
        ("t://{a}{b}/{c}", "needs some text"),
        ("t://{+a}/{+b}/{c}", "ambiguous"),
        ("t://{a}/{b}/{c*}", "not supported"),
        ("t://{a}/{b}{/c}", "not supported"),
        ("t://{a,b}/{c}", "not supported"),
        ("t://{a}{?b}/{c}", "come last"),
        ("t://{a}/{b}{&c}", "write the whole query"),
        ("t://{a}/{b}/{c", "not closed"),
        ("t://{a}/{b}/{c}}", "not opened"),
        ("t://{a}/{b}/{c}{?a}", "twice"),
    ] {
        assert_has(&server(Three(template.into())).build().unwrap_err().to_string(), &[template, cause]);
    }
}
