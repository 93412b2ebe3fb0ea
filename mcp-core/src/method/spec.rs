//! What the macros declare about a method.

use std::time::Duration;

use super::{Body, Method};
use crate::arguments::{Param, SchemaFn, Signature};
use crate::gate::Gate;

/// Collects the methods of providers.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Registry {
    pub(crate) specs: Vec<(Kind, Spec)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Tool,
}

impl Registry {
    fn add(&mut self, kind: Kind, name: &str, body: Body) -> &mut Spec {
        let spec = Spec { name: name.to_owned(), body: Some(body), ..Spec::default() };
        &mut push(&mut self.specs, (kind, spec)).1
    }

    pub fn tool(&mut self, name: &str, body: Body) -> &mut Spec {
        self.add(Kind::Tool, name, body)
    }
}

/// Most public methods are the attribute key of the same name.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Spec {
    pub(crate) name: String,
    pub(super) title: Option<String>,
    pub(super) description: Option<String>,
    pub(super) gate: Gate,
    pub(super) write: bool,
    pub(super) destructive: Option<bool>,
    pub(super) idempotent: Option<bool>,
    pub(super) open_world: Option<bool>,
    pub(super) returns: Option<SchemaFn>,
    body: Option<Body>,
    params: Vec<Param>,
    expose_errors: bool,
    blocking: bool,
    timeout: Option<Duration>,
    interactive: bool,
}

macro_rules! setters {
    ($($key:ident($spec:ident, $value:ident: $type:ty) $set:block)*) => {$(
        pub fn $key(&mut self, $value: $type) -> &mut Self {
            let $spec = &mut *self;
            $set;
            self
        }
    )*};
}

impl Spec {
    setters! {
        name(spec, name: impl AsRef<str>) { spec.name = name.as_ref().to_owned() }
        title(spec, title: impl AsRef<str>) { spec.title = Some(title.as_ref().to_owned()) }
        doc(spec, comment: &str) { spec.description(doc_text(comment)) }
        description(spec, text: impl AsRef<str>) { spec.description = Some(text.as_ref().to_owned()) }
        read_only(spec, read_only: bool) { spec.write = !read_only }
        destructive(spec, destructive: bool) { spec.destructive = Some(destructive) }
        idempotent(spec, idempotent: bool) { spec.idempotent = Some(idempotent) }
        open_world(spec, open_world: bool) { spec.open_world = Some(open_world) }
        authenticated(spec, authenticated: bool) { spec.gate.authenticated |= authenticated }
        required_role(spec, any: impl Names) { spec.gate.roles.extend(any.names()) }
        required_scope(spec, all: impl Names) { spec.gate.scopes.extend(all.names().into_iter().flatten()) }
        expose_errors(spec, expose: bool) { spec.expose_errors = expose }
        blocking(spec, blocking: bool) { spec.blocking = blocking }
        timeout(spec, timeout: Duration) { spec.timeout = Some(timeout) }
        interactive(spec, interactive: bool) { spec.interactive = interactive }
        returns(spec, schema: Option<SchemaFn>) { spec.returns = schema }
    }

    pub fn param(&mut self, name: &'static str, type_name: &str, schema: Option<SchemaFn>) -> &mut Param {
        push(&mut self.params, Param::new(name, type_name, schema))
    }

    /// Moves out the part that runs, and leaves the part that describes.
    pub(super) fn take_method(&mut self) -> Result<Method, String> {
        Ok(Method {
            name: self.name.clone(),
            signature: Signature::new(std::mem::take(&mut self.params))?,
            body: self.body.take().ok_or("it has no method")?,
            write: self.write,
            blocking: self.blocking,
            timeout: self.timeout,
            expose_errors: self.expose_errors,
            interactive: self.interactive,
        })
    }

    /// Model APIs reject other names, such as those with a dot.
    pub(super) fn ensure_portable_name(&self) -> Result<(), String> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        match (1..=64).contains(&self.name.len()) && self.name.bytes().all(allowed) {
            true => Ok(()),
            false => Err("a name must be 1 to 64 of the characters A-Z, a-z, 0-9, _ and -".to_owned()),
        }
    }
}

fn push<T>(items: &mut Vec<T>, item: T) -> &mut T {
    let index = items.len();
    items.push(item);
    &mut items[index]
}

/// The prose of a doc comment. Its examples are for Rust programmers, and would cost a model tokens.
pub(crate) fn doc_text(comment: &str) -> String {
    let lines = comment.lines().map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end());
    let prose = lines.take_while(|line| !matches!(*line, "# Example" | "# Examples"));
    prose.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// The value of `required_role` or `required_scope`.
#[diagnostic::on_unimplemented(message = "expected a name or a list of names, such as `\"admin\"`")]
#[doc(hidden)]
pub trait Names {
    /// `None` demands nothing, whereas an empty list of roles admits nobody.
    fn names(&self) -> Option<Vec<String>>;
}

impl Names for str {
    fn names(&self) -> Option<Vec<String>> {
        Some(vec![self.to_owned()])
    }
}

impl Names for String {
    fn names(&self) -> Option<Vec<String>> {
        self.as_str().names()
    }
}

impl<T: AsRef<str>> Names for [T] {
    fn names(&self) -> Option<Vec<String>> {
        Some(self.iter().map(|name| name.as_ref().to_owned()).collect())
    }
}

impl<T: AsRef<str>, const N: usize> Names for [T; N] {
    fn names(&self) -> Option<Vec<String>> {
        self.as_slice().names()
    }
}

impl<T: AsRef<str>> Names for Vec<T> {
    fn names(&self) -> Option<Vec<String>> {
        self.as_slice().names()
    }
}

impl<T: Names> Names for Option<T> {
    fn names(&self) -> Option<Vec<String>> {
        self.as_ref()?.names()
    }
}

impl<T: Names + ?Sized> Names for &T {
    fn names(&self) -> Option<Vec<String>> {
        (**self).names()
    }
}
