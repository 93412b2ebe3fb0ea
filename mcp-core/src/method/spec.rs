//! What the macros declare about a method.

use std::any::TypeId;
use std::time::Duration;

use serde_json::Value;

use super::call::Ours;
use super::names::Names;
use super::tool::Action;
use super::{About, Body, Icon, Kind, Method};
use crate::arguments::{Param, SchemaFn, Signature};
use crate::envelope::Freshness;
use crate::gate::Gate;
use crate::search::Placement;
use crate::task::TaskPolicy;
use crate::{McpContext, RateLimit};

/// Collects the methods of providers.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Registry {
    pub(crate) specs: Vec<Spec>,
}

impl Registry {
    fn add(&mut self, kind: Kind, name: &str, body: Body) -> &mut Spec {
        push(&mut self.specs, Spec { kind, body: Some(body), ..Spec::default() }).name(name)
    }

    pub(crate) fn has_class(&self, class: &str) -> bool {
        self.specs.iter().any(|spec| spec.action.class.as_deref() == Some(class))
    }

    /// Has a part register its methods, and returns them.
    pub fn include(&mut self, part: impl FnOnce(&mut Self)) -> &mut [Spec] {
        let first = self.specs.len();
        part(self);
        &mut self.specs[first..]
    }

    pub fn tool(&mut self, name: &str, body: Body) -> &mut Spec {
        self.add(Kind::Tool, name, body)
    }

    pub fn resource(&mut self, name: &str, body: Body) -> &mut Spec {
        self.add(Kind::Resource, name, body)
    }

    pub fn prompt(&mut self, name: &str, body: Body) -> &mut Spec {
        self.add(Kind::Prompt, name, body)
    }
}

/// Most public methods are the attribute key of the same name. The macros know which go with which kind.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Spec {
    pub(crate) kind: Kind,
    pub(crate) about: About,
    pub(super) gate: Gate,

    body: Option<Body>,
    params: Vec<Param>,
    expose_errors: bool,
    blocking: bool,
    timeout: Option<Duration>,
    rate_limit: Option<RateLimit>,
    interactive: bool,
    completers: Vec<(String, Spec)>,

    pub(super) write: bool,
    pub(super) destructive: Option<bool>,
    pub(super) idempotent: Option<bool>,
    pub(super) open_world: Option<bool>,
    pub(super) returns: Option<SchemaFn>,
    pub(super) action: Action,
    pub(super) ui: Option<String>,
    pub(crate) placement: Placement,
    input_schema: Option<Value>,
    task: TaskPolicy,

    pub(super) uri: String,
    pub(super) mime_type: Option<String>,
    pub(super) freshness: Freshness,
    pub(super) lister: Option<Box<Spec>>,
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

fn owned(text: impl AsRef<str>) -> String {
    text.as_ref().to_owned()
}

impl Spec {
    setters! {
        name(spec, name: impl AsRef<str>) { spec.about.name = owned(name) }
        title(spec, title: impl AsRef<str>) { spec.about.title = Some(owned(title)) }
        doc(spec, comment: &str) { spec.description(doc_text(comment)) }
        description(spec, text: impl AsRef<str>) { spec.about.description = Some(owned(text)) }
        icons(spec, icons: impl IntoIterator<Item: Into<Icon>>) { spec.about.icons.extend(icons.into_iter().map(Into::into)) }
        meta(spec, meta: Value) { spec.about.meta = Some(meta) }

        authenticated(spec, authenticated: bool) { spec.gate.authenticated |= authenticated }
        required_role(spec, any: impl Names) { spec.gate.roles.extend(any.names()) }
        required_scope(spec, all: impl Names) { spec.gate.scopes.extend(all.names().unwrap_or_default()) }
        internal(spec, internal: bool) { spec.gate.internal |= internal }

        expose_errors(spec, expose: bool) { spec.expose_errors = expose }
        blocking(spec, blocking: bool) { spec.blocking = blocking }
        timeout(spec, timeout: Duration) { spec.timeout = Some(timeout) }
        rate_limit(spec, limit: RateLimit) { spec.rate_limit = Some(limit) }

        read_only(spec, read_only: bool) { spec.write = !read_only }
        destructive(spec, destructive: bool) { spec.destructive = Some(destructive) }
        idempotent(spec, idempotent: bool) { spec.idempotent = Some(idempotent) }
        open_world(spec, open_world: bool) { spec.open_world = Some(open_world) }
        returns(spec, schema: Option<SchemaFn>) { spec.returns = schema }
        input_schema(spec, schema: impl Into<Value>) { spec.input_schema = Some(schema.into()) }

        task(spec, task: bool) { spec.task.allowed |= task }
        task_only(spec, only: bool) { spec.task(only).task.required = only }
        ask_first(spec, ask_first: bool) { spec.task.deferred = ask_first }
        pinned(spec, pinned: bool) { spec.placement = if pinned { Placement::Pinned } else { Placement::Found } }
        ui(spec, uri: impl AsRef<str>) { spec.ui = Some(owned(uri)) }

        domain(spec, domain: impl AsRef<str>) { spec.action.domain = Some(owned(domain)) }
        resource(spec, resource: impl AsRef<str>) { spec.action.resource = Some(owned(resource)) }
        verb(spec, verb: impl AsRef<str>) { spec.action.verb = Some(owned(verb)) }
        class(spec, class: impl AsRef<str>) { spec.action.class = Some(owned(class)) }
        alias(spec, aliases: impl Names) { spec.action.aliases = aliases.names().unwrap_or_default() }
        snapshot(spec, snapshot: bool) { spec.action.snapshot = snapshot }

        uri(spec, uri: impl AsRef<str>) { spec.uri = owned(uri) }
        mime_type(spec, mime_type: impl AsRef<str>) { spec.mime_type = Some(owned(mime_type)) }
        ttl(spec, ttl: Duration) { spec.freshness.ttl = ttl }
        public_cache(spec, public: bool) { spec.freshness.public = public }
    }

    pub fn param(&mut self, name: &'static str, type_name: &str, schema: Option<SchemaFn>) -> &mut Param {
        push(&mut self.params, Param::new(name, type_name, schema))
    }

    /// For a parameter that is injected by its type's name alone.
    pub fn injects_ours<T: Ours>(&mut self) {
        self.injects::<T>();
    }

    pub fn injects<T: 'static>(&mut self) {
        self.interactive |= TypeId::of::<T>() == TypeId::of::<McpContext>();
    }

    /// The class of a block, for an action of one of its parts.
    pub fn outer_class(&mut self, class: impl AsRef<str>) -> &mut Self {
        self.action.class.get_or_insert_with(|| owned(class));
        self
    }

    pub(crate) fn hide_if_of(&mut self, classes: &[String]) {
        self.gate.internal |= self.action.class.as_ref().is_some_and(|class| classes.contains(class));
    }

    /// A method that serves this one, and shares its gate.
    fn helper(&self, body: Body) -> Self {
        let blocking = self.blocking && body.is_sync();
        Self {
            body: Some(body),
            blocking,
            timeout: self.timeout,
            expose_errors: self.expose_errors,
            ..Self::default()
        }
    }

    pub fn lister(&mut self, body: Body) -> &mut Self {
        let lister = self.helper(body);
        self.lister.insert(Box::new(lister))
    }

    pub fn completer(&mut self, argument: &str, body: Body) -> &mut Self {
        let completer = self.helper(body);
        &mut push(&mut self.completers, (argument.to_owned(), completer)).1
    }

    /// Moves out the part that runs, and leaves the part that describes.
    pub(super) fn take_method(&mut self, name: &str, operation: &'static str) -> Result<Method, String> {
        if self.about.meta.as_ref().is_some_and(|meta| !meta.is_object()) {
            return Err("`meta` must be a JSON object".to_owned());
        }
        let params = std::mem::take(&mut self.params);
        let signature = match self.input_schema.take() {
            Some(schema) => Signature::written(schema, &params)?,
            None => Signature::new(params)?,
        };
        let completers = self.completers.drain(..).map(|(argument, mut completer)| {
            completer.action.class.clone_from(&self.action.class);
            Ok((argument, completer.take_method(name, "completion/complete")?.into()))
        });
        Ok(Method {
            name: name.to_owned(),
            operation,
            completers: completers.collect::<Result<_, String>>()?,
            class: self.action.class.clone(),
            signature,
            body: self.body.take().ok_or("it has no method")?,
            write: self.write,
            blocking: self.blocking,
            timeout: self.timeout,
            rate_limit: self.rate_limit,
            task: self.task,
            expose_errors: self.expose_errors,
            interactive: self.interactive,
        })
    }
}

/// Model APIs reject other names, such as those with a dot.
pub(super) fn ensure_portable(name: &str) -> Result<(), String> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    match (1..=64).contains(&name.len()) && name.bytes().all(allowed) {
        true => Ok(()),
        false => Err(format!("the name `{name}` must be 1 to 64 of the characters A-Z, a-z, 0-9, _ and -")),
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
