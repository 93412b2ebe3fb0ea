//! Finds the arguments that clients repeat in a header.

use serde_json::Value;

use super::visit_schemas;

/// Clients drop a tool whose `x-mcp-header` breaks the rules, so such a tool is refused here.
pub(super) fn mirrored(schema: &Value) -> Result<Vec<(Vec<String>, String)>, String> {
    let mut found = Vec::<(Vec<String>, String)>::new();
    let mut pending = vec![(Vec::new(), schema)];
    while let Some((path, schema)) = pending.pop() {
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            pending.push(([path.as_slice(), std::slice::from_ref(name)].concat(), property));
        }
        let Some(header) = schema.get("x-mcp-header") else { continue };
        let name = header.as_str().filter(|name| http::HeaderName::from_bytes(name.as_bytes()).is_ok());
        let name = name.ok_or_else(|| format!("{header} cannot be part of a header's name"))?;
        if !matches!(schema["type"].as_str(), Some("string" | "integer" | "boolean")) {
            return Err(format!("the header {header} must carry a string, an integer or a boolean"));
        }
        if found.iter().any(|(_, other)| other.eq_ignore_ascii_case(name)) {
            return Err(format!("two parameters use the header {header}"));
        }
        found.push((path, name.to_owned()));
    }
    let mut annotations = 0;
    visit_schemas(&mut schema.clone(), &mut |schema| {
        annotations += usize::from(schema.contains_key("x-mcp-header"))
    });
    if annotations > found.len() {
        return Err("`x-mcp-header` cannot be inside a list, a union or a reference".to_owned());
    }
    Ok(found)
}
