//! `completion/complete`.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::CallError;
use crate::envelope::{Reply, RpcError};
use crate::json::Json;
use crate::method::Method;
use crate::output::{MOST_SUGGESTIONS, Output};
use crate::server::invoke::Target;
use crate::server::request::Request;

pub(super) fn is_offered(method: &Method) -> bool {
    !method.completers.is_empty()
        || method.signature.names.iter().any(|name| !choices(method, name).is_empty())
}

/// The values of an argument that is an enum or a boolean.
fn choices<'a>(method: &'a Method, argument: &str) -> Vec<&'a str> {
    match &method.signature.schema["properties"][argument] {
        schema if schema["type"] == "boolean" => vec!["true", "false"],
        schema => schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect(),
    }
}

pub(super) async fn complete(request: &Request<'_>) -> Result<Reply, RpcError> {
    let fields = &request.params.fields;
    let text = |object: &str, key: &str| {
        let text = fields.get(object).and_then(|object| object.get(key)?.as_str());
        text.ok_or_else(|| RpcError::invalid_params(format!("`{object}.{key}` must be a string")))
    };
    let (argument, typed) = (text("argument", "name")?, text("argument", "value").unwrap_or_default());
    let method = match text("ref", "type")? {
        "ref/prompt" => {
            let name = text("ref", "name")?;
            request
                .sender
                .view()
                .prompt(name)
                .ok_or_else(|| RpcError::unknown("prompt", name))?
                .method
                .clone()
        }
        "ref/resource" => {
            let uri = text("ref", "uri")?;
            request
                .sender
                .view()
                .declared_resource(uri)
                .ok_or_else(|| RpcError::unknown("resource", uri))?
                .method
                .clone()
        }
        other => return Err(RpcError::unknown("kind of reference", other)),
    };
    if !method.signature.names.iter().any(|name| name == argument) {
        return Err(RpcError::unknown("argument", argument));
    }
    let mut values = match method.completers.iter().find(|(name, _)| name == argument) {
        Some((_, completer)) => suggestions(request, completer, typed).await?,
        None => {
            let typed = typed.to_lowercase();
            let fitting = choices(&method, argument)
                .into_iter()
                .filter(|choice| choice.to_lowercase().starts_with(&typed));
            fitting.map(str::to_owned).collect()
        }
    };
    let has_more = values.len() > MOST_SUGGESTIONS;
    values.truncate(MOST_SUGGESTIONS);
    let mut result = request.result(0);
    result.value("completion", &json!({ "values": values, "hasMore": has_more }));
    Ok(result.finish())
}

/// The completer's first parameter is the text so far. Any others are arguments that the user has filled in.
async fn suggestions(
    request: &Request<'_>,
    completer: &Arc<Method>,
    typed: &str,
) -> Result<Vec<String>, CallError> {
    let filled = request.params.fields.get("context").and_then(|context| context.get("arguments"));
    let arguments = completer.signature.names.iter().enumerate().filter_map(|(index, name)| {
        let value = if index == 0 { Json::Text(typed.into()) } else { filled?.get(name)?.clone() };
        Some((name.as_str().into(), value))
    });
    let arguments = Json::Object(arguments.collect());
    match request.consult(Target { method: Arc::clone(completer), name: &completer.name, arguments }).await {
        Ok(Output::Suggestions(values)) => Ok(values),
        // The user is still typing, so arguments that do not fit yet are no error.
        Ok(_) | Err(CallError::InvalidArguments(_)) => Ok(Vec::new()),
        Err(failure) => Err(failure),
    }
}
