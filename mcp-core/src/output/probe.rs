//! Tells what a method returns by its type, never by its spelling, so that aliases and generics work.
//!
//! Rust has no specialization, so each question is a set of traits with a method of one name, implemented
//! for `&&Probe`, `&Probe` and `Probe`. A call on `&&&probe` finds the first whose bounds hold.

use std::any::type_name;
use std::borrow::Cow;
use std::convert::Infallible;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;

use super::{Content, Output, render};
use crate::ToolError;
use crate::arguments::SchemaFn;
use crate::method::{Call, Returned};

#[derive(Debug)]
pub struct Probe<T>(PhantomData<fn() -> T>);

impl<T> Probe<T> {
    pub const NEW: Self = Self(PhantomData);

    pub fn of(_: &T) -> Self {
        Self::NEW
    }
}

// Success or failure? These have no bounds, or a serializable error could go out as a success.

pub trait SplitResult<T, E> {
    fn split(&self, returned: Result<T, E>) -> Result<T, E> {
        returned
    }

    fn success(&self) -> Probe<T> {
        Probe::NEW
    }
}

impl<T, E> SplitResult<T, E> for &&Probe<Result<T, E>> {}

pub trait SplitOptionalResult<T, E> {
    fn split(&self, returned: Option<Result<T, E>>) -> Result<Option<T>, E> {
        returned.transpose()
    }

    fn success(&self) -> Probe<Option<T>> {
        Probe::NEW
    }
}

impl<T, E> SplitOptionalResult<T, E> for &Probe<Option<Result<T, E>>> {}

pub trait SplitValue<T> {
    fn split(&self, returned: T) -> Result<T, Infallible> {
        Ok(returned)
    }

    fn success(&self) -> Probe<T> {
        Probe::NEW
    }
}

impl<T> SplitValue<T> for Probe<T> {}

// What can be said of the error?

pub trait FailWithReport<E: AsRef<dyn Error + Send + Sync> + Send + Sync + 'static> {
    fn fail(&self, error: E) -> Returned {
        Err(ToolError::undeclared(error))
    }
}

impl<E: AsRef<dyn Error + Send + Sync> + Send + Sync + 'static> FailWithReport<E> for &&&&Probe<E> {}

pub trait FailWithError<E: Into<ToolError>> {
    fn fail(&self, error: E) -> Returned {
        Err(error.into())
    }
}

impl<E: Into<ToolError>> FailWithError<E> for &&&Probe<E> {}

pub trait FailWithDisplay<E: Display> {
    fn fail(&self, error: E) -> Returned {
        Err(error.to_string().into())
    }
}

impl<E: Display> FailWithDisplay<E> for &&Probe<E> {}

pub trait FailWithDebug<E: Debug> {
    fn fail(&self, error: E) -> Returned {
        Err(format!("{error:?}").into())
    }
}

impl<E: Debug> FailWithDebug<E> for &Probe<E> {}

pub trait FailWithName<E> {
    fn fail(&self, _: E) -> Returned {
        Err(type_name::<E>().into())
    }
}

impl<E> FailWithName<E> for Probe<E> {}

// Content or JSON?

/// A value that goes out as content, with no schema.
pub trait Plain {
    fn into_output(self) -> Output;
}

macro_rules! plain {
    ($($($type:ty),* => |$value:pat_param| $output:expr;)*) => {$($(
        impl Plain for $type {
            fn into_output(self) -> Output {
                let $value = self;
                $output
            }
        }
    )*)*};
}

plain! {
    String => |text| Output::Text(text);
    &String, &str, Box<str>, Cow<'_, str> => |text| Output::Text(text.into());
    Arc<str>, Rc<str>, Arc<String>, &Arc<str> => |text| Output::Text(text.to_string());
    () => |()| Output::Content(Vec::new());
    Content => |block| Output::Content(vec![block]);
    &Content => |block| Output::Content(vec![block.clone()]);
    Option<Content> => |block| Output::Content(block.into_iter().collect());
    Vec<Content> => |blocks| Output::Content(blocks);
    &[Content] => |blocks| Output::Content(blocks.to_vec());
}

impl<const N: usize> Plain for [Content; N] {
    fn into_output(self) -> Output {
        Output::Content(self.into())
    }
}

pub trait RenderPlain<T: Plain> {
    fn render(&self, value: T, call: &Call<'_>) -> Returned {
        render::plain(value.into_output(), call)
    }

    fn output_schema(&self) -> Option<SchemaFn> {
        None
    }
}

impl<T: Plain> RenderPlain<T> for &&Probe<T> {}

pub trait RenderJson<T> {
    fn render<U: Returnable>(&self, value: U, call: &Call<'_>) -> Returned {
        render::json(&value, call)
    }
}

impl<T> RenderJson<T> for Probe<T> {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be returned to an MCP client",
    label = "this needs `Serialize`",
    note = "add `#[derive(serde::Serialize)]` to the type, or return a `String`, `()` or `Content`"
)]
pub trait Returnable: Serialize {}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Returnable for T {}

// Is there a schema? A parameter that lacks one is reported where it is read, and so only once.

pub trait WithSchema<T: JsonSchema> {
    fn schema(&self) -> Option<SchemaFn> {
        Some(SchemaGenerator::subschema_for::<T>)
    }

    fn output_schema(&self) -> Option<SchemaFn> {
        self.schema()
    }
}

impl<T: JsonSchema> WithSchema<T> for &Probe<T> {}

pub trait WithoutSchema {
    fn schema(&self) -> Option<SchemaFn> {
        None
    }

    fn output_schema(&self) -> Option<SchemaFn> {
        None
    }
}

impl<T> WithoutSchema for Probe<T> {}
