//! Inputs and results of many shapes.

use serde_json::{Value, json};

use super::{call, echo, records, small};
use crate::{expect::Expect, request::Request, row::Row};

pub fn all() -> Vec<Row> {
    let (scripts, source) = (fixture::scripts(16 << 10), fixture::source(16 << 10));
    let series = json!(fixture::series(2000));
    let values: Vec<f64> = serde_json::from_value(series["items"].clone()).expect("numbers");
    let vector = Vec::from_iter((1..=1536).map(|n| f64::from(n).sin()));
    let outline = json!(fixture::outline(24));
    let search = Request::call(&fixture::search_name(7), json!({ "query": "ferry times", "limit": 5 }));
    let search = Row::new("Small async call", search, Expect::Text(fixture::found("ferry times", Some(5))));
    let image = Expect::At("/content/0/data", fixture::image_base64());
    let mut wrong = lines(false);
    wrong[49]["quantity"] = json!("lots");
    vec![
        search.clone(),
        search.named("Small write").with("writes"),
        call("2,000 numbers out", "series", json!({ "limit": 2000 }), series),
        call("2,000 numbers in", "total", json!({ "values": values }), json!(fixture::total(&values))),
        call(
            "1,536 floats of 17 digits in",
            "total",
            json!({ "values": vector }),
            json!(fixture::total(&vector)),
        ),
        records(),
        call("Nesting 50 deep, in and out", "mirror", json!({ "tree": outline }), outline),
        echo("16 KiB of non-ASCII text", scripts.clone()),
        echo("16 KiB of non-ASCII text, sent escaped", scripts).requests(|request| request.ascii = true),
        echo("16 KiB dense with escapes", source.clone()),
        call(
            "16 KiB dense with escapes, structured",
            "quote",
            json!({ "text": source }),
            json!({ "text": source }),
        ),
        order(),
        coerced(order().named("Order of 50 lines, coerced"), "order", json!({ "lines": lines(true) })),
        coerced(small().named("Small call, coerced"), "add", json!({ "a": "1200", "b": 34.0 })),
        refusal("Refusal of a small call", "add", json!({ "a": "lots", "b": 34 }), "lots"),
        refusal("Refusal of an order's last line", "order", json!({ "lines": wrong }), "lots"),
        refusal("Refusal of an unknown tool", "subtract", json!({}), "subtract"),
        Row::new("Image of 256 KiB", Request::call("image", json!({ "text": "harbour" })), image),
    ]
}

fn order() -> Row {
    let typed: Vec<_> = serde_json::from_value(lines(false)).expect("valid lines");
    call(
        "Order of 50 lines, with constraints",
        "order",
        json!({ "lines": lines(false) }),
        json!(fixture::checksum(&typed)),
    )
}

/// If `sloppy`, each line has its numbers and its flag as strings, and its variant in the wrong case.
fn lines(sloppy: bool) -> Value {
    let scalar = |value: Value| if sloppy { json!(value.to_string()) } else { value };
    let shipping = if sloppy { ["Standard", "EXPRESS"] } else { ["standard", "express"] };
    Value::from_iter((0..50_usize).map(|line| {
        json!({
            "sku": format!("SKU-{:06}", line * 7919),
            "quantity": scalar(json!(1 + line * 13 % 99)),
            "price": scalar(json!((line * 731 % 9000) as f64 / 100.0)),
            "gift": scalar(json!(line % 3 == 0)),
            "shipping": shipping[line % 2],
            "note": (line % 4 == 0).then_some("Leave it at the ticket office."),
        })
    }))
}

/// No peer coerces, so they keep the clean arguments.
fn coerced(row: Row, tool: &str, arguments: Value) -> Row {
    let expect = row.inlay.script[0].1.clone();
    row.inlay("", [(Request::call(tool, arguments), expect)])
}

fn refusal(name: &str, tool: &str, arguments: Value, quote: &'static str) -> Row {
    Row::new(name, Request::call(tool, arguments), Expect::Refusal(quote))
}
