//! The public way to state a rule.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::shaper::Source;
use crate::arguments::SchemaFn;
use crate::output::media::Medium;

/// Changes how the type `T` goes out, wherever it appears in a result, without editing `T`.
///
/// `T` may come from another crate and needs no trait. When it implements `JsonSchema`, `build()` checks
/// the field names, and `T` is told apart from other types even where serde has lost its name.
/// Without it, a value that lacks a hidden or transformed field fails the call: see [`fields`](Mixin::fields).
/// A field is named as in JSON, in any case convention: `internal_notes` also finds `internalNotes`.
/// A mixin on a generic type covers all of its instantiations.
///
/// ```
/// use mcp_core::{Mixin, Server};
///
/// #[derive(serde::Serialize, schemars::JsonSchema)]
/// struct Article {
///     headline: String,
///     author_email: String,
///     cost: u32,
///     internal_notes: String,
/// }
///
/// let articles = Mixin::<Article>::new()
///     .hide("internal_notes")
///     .hide_unless("cost", "editor")
///     .rename("headline", "title")
///     .transform("author_email", |email: String| email.replace(|c| c != '@', "*"));
/// Server::builder("my-site", "1.0.0").mixin(articles).build()?;
///
/// let misspelt = Mixin::<Article>::new().hide("internal_note");
/// assert!(Server::builder("my-site", "1.0.0").mixin(misspelt).build().is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a mixin does nothing until it is given to `ServerBuilder::mixin`"]
pub struct Mixin<T: ?Sized>(WithoutSchema<T>);

/// Where a method call on a [`Mixin`] lands when `T` has no `JsonSchema`.
///
/// Method lookup skips an `impl` whose bounds do not hold and then follows `Deref`. That lets one spelling
/// use a schema if there is one.
#[doc(hidden)]
pub struct WithoutSchema<T: ?Sized>(Draft, PhantomData<fn(&T)>);

/// A mixin as it was stated, before it is checked.
#[derive(Clone)]
pub(crate) struct Draft {
    pub(super) type_name: &'static str,
    pub(super) schema: Option<SchemaFn>,
    pub(super) clauses: Vec<Clause>,
}

#[derive(Clone)]
pub(super) enum Clause {
    Field(String, Change),
    Only(Vec<String>),
    Omit,
    Fields(Vec<String>),
}

#[derive(Clone)]
pub(super) enum Change {
    Hide,
    HideUnless(String),
    Rename(String),
    Transform(Transform),
    Medium(Medium),
}

type Apply = dyn Fn(&[u8]) -> Option<Box<dyn Source>> + Send + Sync;

#[derive(Clone)]
pub(super) struct Transform {
    /// Takes the field's JSON, and gives `None` if that is not what the user's function takes.
    pub(super) apply: Arc<Apply>,
    pub(super) schema: SchemaFn,
}

impl<T: ?Sized> Mixin<T> {
    /// A mixin that changes nothing yet.
    pub fn new() -> Self {
        Self::from_draft(Draft { type_name: type_name::<T>(), schema: None, clauses: Vec::new() })
    }

    fn from_draft(draft: Draft) -> Self {
        Self(WithoutSchema(draft, PhantomData))
    }

    fn with(mut self, clause: Clause) -> Self {
        self.0.0.clauses.push(clause);
        self
    }

    pub(crate) fn into_draft(self) -> Draft {
        self.0.0
    }
}

/// Defines each method twice: on `Mixin`, where it also records the schema, and on `WithoutSchema`.
macro_rules! clauses {
    ($($(#[$doc:meta])* fn $name:ident $([$($generics:tt)*])? ($($arg:ident: $kind:ty),*) $clause:block)*) => {
        impl<T: JsonSchema + ?Sized> Mixin<T> {$(
            $(#[$doc])*
            pub fn $name $(<$($generics)*>)? (mut self, $($arg: $kind),*) -> Self {
                self.0.0.schema = Some(SchemaGenerator::subschema_for::<T>);
                self.with($clause)
            }
        )*}

        impl<T: ?Sized> WithoutSchema<T> {$(
            $(#[$doc])*
            pub fn $name $(<$($generics)*>)? (&self, $($arg: $kind),*) -> Mixin<T> {
                Mixin::from_draft(self.0.clone()).with($clause)
            }
        )*}
    };
}

clauses! {
    /// Drops a field for every caller.
    fn hide(field: &str) {
        Clause::Field(field.into(), Change::Hide)
    }

    /// Drops a field for callers who lack `role`. Repeat it to admit any of several roles.
    /// Output schemas do not mention the field, for anyone.
    fn hide_unless(field: &str, role: &str) {
        Clause::Field(field.into(), Change::HideUnless(role.into()))
    }

    /// Drops every field but these, including fields that `T` gains later.
    fn only['f](fields: impl IntoIterator<Item = &'f str>) {
        Clause::Only(fields.into_iter().map(String::from).collect())
    }

    /// Drops the whole value: a field or map entry that holds a `T`, and a `T` in a list.
    fn omit() {
        Clause::Omit
    }

    /// Sends a field under another name. The mixin's other methods still use the original one.
    fn rename(field: &str, to: &str) {
        Clause::Field(field.into(), Change::Rename(to.into()))
    }

    /// Replaces a field's value. `with` receives the field's JSON, already shaped, as an `I`.
    /// A null that is no `I` stays null. Any other value that is no `I` fails the call.
    fn transform[I: DeserializeOwned, O: Serialize + JsonSchema + 'static](
        field: &str,
        with: impl Fn(I) -> O + Send + Sync + 'static
    ) {
        let apply = move |json: &[u8]| Some(Box::new(with(serde_json::from_slice(json).ok()?)) as Box<dyn Source>);
        let transform = Transform { apply: Arc::new(apply), schema: SchemaGenerator::subschema_for::<O> };
        Clause::Field(field.into(), Change::Transform(transform))
    }

    /// Treats a field's string, or each string in its list, as [`RichText`](crate::shape::RichText).
    fn rich_text(field: &str) {
        Clause::Field(field.into(), Change::Medium(Medium::RichText))
    }

    /// Treats a field's string, or each string in its list, as an [`Asset`](crate::shape::Asset).
    fn asset(field: &str) {
        Clause::Field(field.into(), Change::Medium(Medium::Asset))
    }

    /// Treats a field's string, or each string in its list, as an [`Image`](crate::shape::Image).
    fn image(field: &str) {
        Clause::Field(field.into(), Change::Medium(Medium::Image))
    }

    /// Names the fields that no schema shows: all of them if `T` has no `JsonSchema`, else those that
    /// schemars skips. [`only`](Mixin::only) and [`omit`](Mixin::omit) need the whole list, to find the
    /// fields where serde has lost the type. For a type that is not an object, give `[]`.
    /// Without a schema, the list also lets a value lack a hidden field, as an enum's other variants do.
    fn fields['f](fields: impl IntoIterator<Item = &'f str>) {
        Clause::Fields(fields.into_iter().map(String::from).collect())
    }
}

impl<T: ?Sized> Default for Mixin<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: ?Sized> Clone for Mixin<T> {
    fn clone(&self) -> Self {
        Self::from_draft(self.0.0.clone())
    }
}

#[doc(hidden)]
impl<T: ?Sized> Deref for Mixin<T> {
    type Target = WithoutSchema<T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: ?Sized> fmt::Debug for Mixin<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.0.fmt(formatter)
    }
}

impl<T: ?Sized> fmt::Debug for WithoutSchema<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Debug for Draft {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Mixin<{}>", self.type_name)
    }
}
