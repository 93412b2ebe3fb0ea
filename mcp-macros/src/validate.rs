//! Step two: finds the mistakes that the compiler would explain badly, or not notice at all.

use syn::ext::IdentExt;
use syn::{Expr, GenericParam, ReceiverKind, Type, parse_quote_spanned};

use crate::attribute::{self, Keys};
use crate::errors::Errors;
use crate::parse::{Method, Param, Provider};

/// A tool whose name starts or ends with one of these must say whether it writes.
const WRITE_VERBS: &str = "add append approve archive assign cancel clear create delete deploy destroy disable \
    drop edit enable erase grant import insert merge modify move patch publish purge put reject remove rename \
    replace reset restore revoke save send set submit truncate unpublish update upload upsert wipe write";

/// Drops each method that has a mistake, so that it causes no further error.
pub(crate) fn provider(provider: &mut Provider, errors: &mut Errors) {
    gate(&provider.keys, errors);
    helper_gates(&provider.methods, errors);
    let mut methods = std::mem::take(&mut provider.methods);
    methods.retain_mut(|candidate| errors.clean(|errors| method(candidate, provider, errors)).is_some());
    provider.methods = methods;
    // Last, so that a method is not blamed for naming a helper that is dropped here.
    provider.helpers.retain(|helper| {
        let checked = errors.clean(|errors| {
            signature(helper, errors);
            params(helper, errors);
        });
        checked.is_some()
    });
}

/// A helper runs as a read, behind the gate of the method that it serves.
fn helper_gates(methods: &[Method], errors: &mut Errors) {
    let own = ["required_role", "required_scope", "authenticated", "internal", "class", "rate_limit"];
    for key in methods.iter().flat_map(Method::helper_keys) {
        let lost = methods.iter().filter(|named| key.names(&named.signature.ident)).find_map(|named| {
            let writes = named.keys.get("read_only").filter(|key| key.as_bool() != Some(true));
            own.into_iter().find_map(|name| named.keys.set(name)).or(writes)
        });
        if let Some(lost) = lost {
            let advice = "name a plain method that calls it";
            errors.at(
                &key.value,
                format_args!("`{}` would run this without its `{}`: {advice}", key.name, lost.name),
            );
        }
    }
}

fn method(method: &mut Method, provider: &Provider, errors: &mut Errors) {
    gate(&method.keys, errors);
    signature(method, errors);
    scheduling(method, errors);
    durations(&mut method.keys, errors);
    let is_tool = *method.grammar == attribute::TOOL;
    if is_tool {
        naming(method, errors);
        effects(method, errors);
    }
    if *method.grammar == attribute::RESOURCE && method.keys.get("uri").is_none() {
        errors.at(&method.signature.ident, r#"a resource needs a URI: add `uri = "scheme://.."`"#);
    }
    for key in method.helper_keys() {
        if is_tool {
            errors.at(
                &key.name,
                "MCP completes the arguments of prompts and resources only: remove `complete`",
            );
        } else if provider.helper(key).is_none() {
            errors.at(&key.value, format_args!("`{}` must name a method of this `impl` block", key.name));
        }
    }
    for key in method.params.iter().filter_map(|param| param.keys.get("header")).filter(|_| !is_tool) {
        errors.at(&key.name, "only the arguments of tools have headers: remove `header`");
    }
    params(method, errors);
}

fn params(method: &Method, errors: &mut Errors) {
    let mut names = Vec::new();
    for candidate in &method.params {
        let Some(Some(name)) = errors.clean(|errors| param(candidate, errors)) else { continue };
        if candidate.cfgs.is_empty() && names.contains(&name) {
            errors.at(&candidate.pattern, format_args!("two parameters are named `{name}`: rename one"));
        }
        names.push(name);
    }
}

fn gate(keys: &Keys, errors: &mut Errors) {
    for key in ["required_role", "required_scope"].into_iter().filter_map(|name| keys.get(name)) {
        let empty_list = matches!(&key.value, Expr::Array(list) if list.elems.is_empty());
        if empty_list || key.as_str().is_some_and(|name| name.value().is_empty()) {
            errors.at(
                &key.value,
                format_args!("`{}` is empty: name at least one, or remove the key", key.name),
            );
        }
    }
}

fn signature(method: &Method, errors: &mut Errors) {
    let signature = &method.signature;
    if let Some(receiver) = signature.receiver() {
        let shared = match &receiver.kind {
            ReceiverKind::Reference(_, _, mutability) => mutability.is_none(),
            ReceiverKind::Typed(_, ty) => !matches!(&**ty, Type::Reference(r) if r.mutability.is_some()),
            _ => false,
        };
        if !shared {
            let advice = "take `&self`, and keep what changes behind a `Mutex` or the like";
            errors
                .at(receiver, format_args!("calls run at the same time and share their provider: {advice}"));
        }
    }
    if let Some(generic) = signature.generics.params.iter().find(|p| !matches!(p, GenericParam::Lifetime(_)))
    {
        errors.at(generic, "a client cannot choose a type: use a concrete one, or make the `impl` generic");
    }
    if let syn::Safety::Unsafe(keyword) = &signature.safety {
        errors.at(
            keyword,
            "a client cannot uphold a safety contract: annotate a safe method that calls this one",
        );
    }
}

fn scheduling(method: &Method, errors: &mut Errors) {
    let is_async = method.signature.asyncness.is_some();
    let blocking = method.keys.set("blocking");
    match (method.keys.set("task").or(method.keys.set("task_only")), method.keys.set("ask_first")) {
        (Some(key), _) if !is_async && blocking.is_none() => {
            errors.at(
                &key.name,
                "a long sync method would stall the runtime: add `blocking`, or make it `async`",
            );
        }
        (None, Some(key)) => errors.at(&key.name, "`ask_first` says when a task starts: add `task`"),
        _ => {}
    }
    if let Some(key) = blocking.filter(|_| is_async) {
        errors.at(&key.name, "`blocking` is for sync methods: remove it, or remove `async`");
    }
    if let Some(key) = method.keys.get("timeout").filter(|_| !is_async && blocking.is_none()) {
        errors.at(&key.name, "nothing can interrupt a sync method: add `blocking`, or make it `async`");
    }
}

/// Turns each duration that is written as text into a `Duration`.
fn durations(keys: &mut Keys, errors: &mut Errors) {
    for key in keys.0.iter_mut().filter(|key| key.name == "timeout" || key.name == "ttl") {
        let Some(text) = key.as_str() else { continue };
        match milliseconds(&text.value()) {
            Some(ms) => {
                key.value = parse_quote_spanned!(text.span()=> ::core::time::Duration::from_millis(#ms))
            }
            None => {
                errors.at(text, r#"write a whole number and its unit, such as "500ms", "30s", "2m" or "1h""#)
            }
        }
    }
}

fn naming(method: &Method, errors: &mut Errors) {
    let keys = &method.keys;
    match (keys.get("verb"), keys.get("name"), keys.get("domain").or(keys.get("resource"))) {
        (Some(_), Some(name), _) => {
            errors.at(&name.name, "`domain`, `resource` and `verb` give the name: remove `name`")
        }
        (None, None, Some(key)) => {
            errors.at(&key.name, format_args!("`{}` needs a `verb` to make a name with", key.name))
        }
        _ => {}
    }
}

fn milliseconds(text: &str) -> Option<u64> {
    let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let (_, scale) =
        [("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000)].into_iter().find(|u| u.0 == unit)?;
    count.parse::<u64>().ok()?.checked_mul(scale)
}

/// Clients skip confirmation for read-only tools, so a write must never pass as one.
fn effects(method: &Method, errors: &mut Errors) {
    let read_only = method.keys.get("read_only");
    if let Some(key) = method.keys.set("destructive")
        && read_only.is_none_or(|key| key.as_bool() == Some(true))
    {
        return errors.at(&key.name, "a read-only tool cannot be destructive: add `read_only = false`");
    }
    if read_only.is_some() {
        return;
    }
    let advice = "add `read_only = false`, or `read_only = true` if it changes nothing";
    let ident = &method.signature.ident;
    let name = method.keys.get("verb").or(method.keys.get("name"));
    let stated = name.and_then(|key| key.as_str());
    if let Some((text, verb)) = stated.and_then(|text| Some((text, write_verb(&text.value())?))) {
        errors.at(
            text,
            format_args!("`{verb}` suggests a write, but tools are read-only by default: {advice}"),
        );
    } else if let Some(verb) = write_verb(&ident.unraw().to_string()).filter(|_| stated.is_none()) {
        errors.at(
            ident,
            format_args!("`{verb}` suggests a write, but tools are read-only by default: {advice}"),
        );
    } else if let Some(key) = name.filter(|_| stated.is_none()) {
        errors.at(&key.value, format_args!("a computed name could be that of a write: {advice}"));
    }
}

/// The write verb that a name starts or ends with, in snake, kebab or camel case.
fn write_verb(name: &str) -> Option<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        // A word also begins after an acronym, as in `HTTPDelete`.
        if letter.is_uppercase()
            && (previous.is_lowercase() || letters.peek().is_some_and(|c| c.is_lowercase()))
        {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    let ends = [spaced.split_whitespace().next(), spaced.split_whitespace().next_back()];
    ends.into_iter()
        .flatten()
        .find(|word| WRITE_VERBS.split_whitespace().any(|v| v == *word))
        .map(str::to_owned)
}

/// Returns the parameter's name on the wire, if it has one.
fn param(param: &Param, errors: &mut Errors) -> Option<String> {
    let keys = &param.keys;
    match &param.ty {
        Type::Reference(reference) if reference.mutability.is_some() => {
            errors.at(reference, "an argument cannot be `&mut`: take it by value, or by `&`");
        }
        Type::ImplTrait(ty) => errors.at(ty, "a client cannot choose a type: use a concrete one"),
        _ => {}
    }
    for key in ["inject", "flatten", "required"].into_iter().filter_map(|name| keys.get(name)) {
        if key.as_bool().is_none() {
            errors.at(&key.value, format_args!("`{}` takes `true` or `false`", key.name));
        }
    }
    let mut refuse_all_but = |allowed: &[&str], reason: &str| {
        for key in keys.0.iter().filter(|key| !allowed.iter().any(|name| key.name == name)) {
            errors.at(&key.name, format_args!("{reason}: remove `{}`", key.name));
        }
    };
    if param.is_injected() {
        refuse_all_but(&["inject"], "an injected value never comes from the client");
        return None;
    }
    if keys.set("flatten").is_some() {
        refuse_all_but(&["flatten", "schema", "sensitive"], "a flattened struct describes its own fields");
        return None;
    }
    if let (Some(required), Some(_)) = (keys.set("required"), keys.get("default")) {
        errors.at(&required.name, "a parameter with a default is optional: remove `required`");
    }
    if let Some(name) = keys.get("name") {
        return name.as_str().map(syn::LitStr::value);
    }
    if param.rust_name().is_none() {
        errors.at(&param.pattern, r#"this parameter needs a name: add `#[mcp_param(name = "..")]`"#);
    }
    param.rust_name()
}
