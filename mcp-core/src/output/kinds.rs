//! What resources, prompts and their helpers return, beyond what tools do. See [`probe`](super::probe).

use std::borrow::Cow;

use bytes::Bytes;

use super::probe::Probe;
use super::{Content, MOST_SUGGESTIONS, Message, Output, plain};
use crate::method::{Call, Returned};
use crate::{CallError, ResourcePage, ToolError};

// Is the resource there?

pub trait MayBeMissing<T> {
    fn found(&self, value: Option<T>) -> Result<T, ToolError> {
        value.ok_or_else(|| ToolError::settled(CallError::NotFound))
    }
}

impl<T> MayBeMissing<T> for &Probe<Option<T>> {}

pub trait AlwaysThere<T> {
    fn found(&self, value: T) -> Result<T, ToolError> {
        Ok(value)
    }
}

impl<T> AlwaysThere<T> for Probe<T> {}

// Is it binary? Only a resource's code starts its search this high.

pub trait Binary {
    fn into_bytes(self) -> Bytes;
}

macro_rules! binary {
    ($($($type:ty),* => $convert:expr;)*) => {$($(
        impl Binary for $type {
            fn into_bytes(self) -> Bytes {
                $convert(self)
            }
        }
    )*)*};
}

binary! {
    Bytes => std::convert::identity;
    Vec<u8>, Box<[u8]> => Bytes::from;
    &[u8], &Vec<u8>, &Bytes, Cow<'_, [u8]>, std::sync::Arc<[u8]> => |data: Self| data.to_vec().into();
}

impl<const N: usize> Binary for &[u8; N] {
    fn into_bytes(self) -> Bytes {
        Bytes::copy_from_slice(self)
    }
}

pub trait RenderBinary<T: Binary> {
    fn render(&self, value: T, call: &Call<'_>) -> Returned {
        plain(Output::Bytes(value.into_bytes()), call)
    }
}

impl<T: Binary> RenderBinary<T> for &&&Probe<T> {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be returned from a prompt",
    note = "return a `String`, a `Content` or a `Message`, or a `Vec` of either of the last two"
)]
pub trait Conversation {
    fn into_messages(self) -> Vec<Message>;
}

macro_rules! conversation {
    ($($($type:ty),* => |$value:ident| $messages:expr;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl Conversation for $type {
            fn into_messages(self) -> Vec<Message> {
                let $value = self;
                $messages
            }
        }
    )*)*};
}

conversation! {
    String, &str, Content => |content| vec![Message::user(content)];
    &String, Cow<'_, str> => |text| vec![Message::user(&text[..])];
    Message => |message| vec![message];
    Vec<Message> => |messages| messages;
    Vec<Content> => |blocks| blocks.into_iter().map(Message::user).collect();
}

pub fn render_prompt<T: Conversation>(value: T, call: &Call<'_>) -> Returned {
    plain(Output::Messages(value.into_messages()), call)
}

pub fn render_page(page: ResourcePage, call: &Call<'_>) -> Returned {
    plain(Output::Page(page), call)
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be returned from a `complete` method",
    note = "return a collection or an iterator of `ToString` values, such as a `Vec<String>`"
)]
pub trait Suggestions {
    fn into_suggestions(self, count: usize) -> Vec<String>;
}

#[diagnostic::do_not_recommend]
impl<T: IntoIterator<Item: ToString>> Suggestions for T {
    fn into_suggestions(self, count: usize) -> Vec<String> {
        self.into_iter().take(count).map(|value| value.to_string()).collect()
    }
}

pub fn render_suggestions<T: Suggestions>(values: T, call: &Call<'_>) -> Returned {
    // One more than a reply may hold tells that there are more.
    plain(Output::Suggestions(values.into_suggestions(MOST_SUGGESTIONS + 1)), call)
}
