//! Any template and any URI, on a line each.
//!
//! A URI is read exactly when a search through every way of cutting it finds one that fits, and the method
//! gets the decoded values of one of those ways.
#![no_main]

use fuzz::{anonymous, ask, message, server};
use mcp_core::mcp_provider;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

struct Pages(String);

#[mcp_provider]
impl Pages {
    #[mcp_resource(uri = &self.0)]
    fn page(&self, a: &str, b: &str, c: &str) -> Value {
        json!({ "a": a, "b": b, "c": c })
    }
}

/// Every way in which `uri` fits `template`, with null for a value that does not decode.
fn cuts(template: &str, uri: &str) -> Vec<Value> {
    let Some((literal, rest)) = template.split_once('{') else {
        return Vec::from_iter((template == uri).then(|| json!({})));
    };
    let (name, rest) = rest.split_once('}').unwrap();
    let uri = uri.strip_prefix(literal).unwrap_or_default();
    let splits = (1..=uri.len()).filter_map(|end| uri.split_at_checked(end));
    let splits = splits.take_while(|(value, _)| name.starts_with('+') || !value.contains(['/', '?', '#']));
    let ways = splits.flat_map(|(value, tail)| {
        cuts(rest, tail).into_iter().map(move |mut way| {
            way[name.trim_start_matches('+')] = json!(percent_decode_str(value).decode_utf8().ok());
            way
        })
    });
    ways.collect()
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    // The search is cubic.
    let Some((template, uri)) = input.split_once('\n').filter(|(_, uri)| uri.len() <= 48) else { return };
    let Ok(server) = server(Pages(template.to_owned())).build() else { return };
    let reply = ask(&server, anonymous(&message("resources/read", json!({ "uri": uri }))));
    let read = reply["result"]["contents"][0]["text"].as_str();
    let read = read.map(|json| serde_json::from_str::<Value>(json).unwrap());

    if let Some((path, _)) = template.split_once("{?") {
        // A query's values are in any order, so only what the path holds is compared.
        let Some(read) = read else { return };
        let agrees = |way: &Value| way.as_object().unwrap().iter().all(|(name, value)| read[name] == *value);
        return assert!(cuts(path, uri.split('?').next().unwrap()).iter().any(agrees), "read {read}");
    }
    let ways = cuts(template, uri);
    let undecodable = |way: &Value| way.as_object().unwrap().values().any(Value::is_null);
    match read {
        Some(read) => assert!(ways.contains(&read), "read {read}, which is none of {ways:?}"),
        None => assert!(ways.is_empty() || ways.iter().any(undecodable), "{reply}, though {ways:?} fit"),
    }
});
