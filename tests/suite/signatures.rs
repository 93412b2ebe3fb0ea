//! Each form that a provider, a method and a parameter may take.
//!
//! The lints here show that generated code adds no warning to a strict crate.
#![deny(clippy::pedantic, clippy::nursery, unused_qualifications, rust_2018_idioms)]
#![allow(
    clippy::unused_self,
    clippy::unused_async,
    clippy::needless_pass_by_value,
    reason = "in the fixtures"
)]

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use mcp_core::mcp_provider;
use serde_json::json;

use crate::wire::{Client, assert_has, server};

type Text<'a> = &'a str;
type Maybe<T> = Option<T>;

struct Forms(&'static str);

#[mcp_provider]
impl Forms {
    #[mcp_tool]
    async fn borrowed(&self, text: &str, note: Option<&str>, ids: &[u8], words: Option<&[&str]>) -> String {
        format!("{text} {note:?} {ids:?} {words:?}")
    }

    #[mcp_tool]
    fn aliased(&self, text: Text<'_>, count: Maybe<u8>, cow: Cow<'_, str>, path: &Path) -> String {
        format!("{text} {count:?} {cow} {}", path.display())
    }

    #[mcp_tool]
    async fn lifetimes<'a>(&'a self, text: Option<&'a str>) -> &'a str {
        text.unwrap_or(self.0)
    }

    #[mcp_tool]
    fn r#match(&self, r#type: &str, mut call: u8, _this: u8) -> String {
        call += 1;
        format!("{type} {call}")
    }

    #[mcp_tool]
    fn pattern(#[mcp_param(name = "point")] (x, y): (u8, u8)) -> String {
        format!("{x},{y}")
    }

    #[mcp_tool]
    async fn shared(self: Arc<Self>) -> &'static str {
        tokio::spawn(async move { self.0 }).await.unwrap()
    }

    #[mcp_tool]
    fn opaque(self: &Arc<Self>) -> impl serde::Serialize {
        [self.0]
    }
}

#[tokio::test]
async fn parameters_and_receivers_take_every_usual_form() {
    let client = Client::of(Forms("own"));
    for (tool, arguments, expected) in [
        ("borrowed", json!({ "text": "a", "ids": [1] }), "a None [1] None"),
        (
            "borrowed",
            json!({ "text": "a", "note": "b", "ids": [], "words": ["\n"] }),
            r#"a Some("b") [] Some(["\n"])"#,
        ),
        ("aliased", json!({ "text": "a", "cow": "b", "path": "c/d" }), "a None b c/d"),
        ("lifetimes", json!({}), "own"),
        ("match", json!({ "type": "a", "call": 1, "this": 0 }), "a 2"),
        ("pattern", json!({ "point": [1, 2] }), "1,2"),
        ("shared", json!({}), "own"),
        ("opaque", json!({}), r#"{"result":["own"]}"#),
    ] {
        assert_eq!(client.call(tool, arguments).await.text(), expected);
    }
    assert_eq!(Forms("own").lifetimes(Some("still a method")).await, "still a method");
}

#[tokio::test]
async fn borrowed_text_survives_escapes() {
    let text = "Åsa's \"word\"\r\n\t\\ 日本 🦀 \u{2029} \0 </p>";
    assert_eq!(Client::of(Forms("")).call("lifetimes", json!({ "text": text })).await.text(), text);
}

struct Generic<T, const N: usize>(T);

#[mcp_provider]
impl<T, const N: usize> Generic<T, N>
where
    T: Display + Send + Sync,
{
    #[mcp_tool]
    async fn repeated(&self) -> String {
        self.0.to_string().repeat(N)
    }
}

#[tokio::test]
async fn a_provider_may_be_generic() {
    assert_eq!(Client::of(Generic::<_, 3>('a')).call("repeated", json!({})).await.text(), "aaa");
}

struct Conditional;

#[mcp_provider]
impl Conditional {
    #[cfg(not(test))]
    #[mcp_tool]
    fn compiled_out(&self, it: NoSuchType) {}

    #[cfg(test)]
    #[mcp_tool]
    fn compiled_in(&self, #[cfg(not(test))] absent: NoSuchType, #[cfg(test)] present: u8) -> String {
        format!("{present}!")
    }

    #[cfg_attr(test, mcp_tool(name = "marked"), inline)]
    fn marked_here(&self, #[cfg_attr(test, mcp_param(default = 4))] count: u8) -> String {
        self.marked_elsewhere(count)
    }

    #[cfg_attr(not(test), mcp_tool)]
    fn marked_elsewhere(&self, count: u8) -> String {
        format!("{count}?")
    }
}

#[tokio::test]
async fn cfg_and_cfg_attr_decide_what_exists() {
    let client = Client::of(Conditional);
    assert_eq!(client.tool_names().await, ["compiled_in", "marked"]);
    assert_eq!(client.call("compiled_in", json!({ "present": 1 })).await.text(), "1!");
    assert_eq!(client.call("marked", json!({})).await.text(), "4?");
}

#[derive(Default)]
struct Counter(AtomicU32);

#[mcp_provider(include = [writing])]
impl Counter {
    #[mcp_tool]
    fn current(&self) -> String {
        self.0.load(Ordering::SeqCst).to_string()
    }
}

mod elsewhere {
    use mcp_core as renamed;

    #[renamed::mcp_provider(part = writing, crate = renamed)]
    impl super::Counter {
        #[renamed::mcp_tool(read_only = false)]
        fn bump(&self) {
            self.0.fetch_add(1, super::Ordering::SeqCst);
        }
    }
}

#[tokio::test]
async fn the_blocks_of_a_type_share_the_value_that_the_host_shares() {
    let counter = Arc::new(Counter::default());
    let client = Client::of(Arc::clone(&counter));
    client.call("bump", json!({})).await.result();
    assert_eq!(client.call("current", json!({})).await.text(), "1");
    assert_eq!(counter.0.load(Ordering::SeqCst), 1);
}

macro_rules! lookup {
    ($provider:ident, $name:literal, $key:ty) => {
        struct $provider;

        #[mcp_provider]
        impl $provider {
            #[mcp_tool(name = $name)]
            fn lookup(&self, key: $key) -> String {
                format!("{key:?}")
            }
        }
    };
}
lookup!(Generated, "by_slug", Option<&str>);

#[tokio::test]
async fn a_macro_may_write_a_provider() {
    let client = Client::new(server(Generated).provider(Conditional));
    assert_eq!(client.tool_names().await, ["by_slug", "compiled_in", "marked"]);
    assert_has(&client.call("by_slug", json!({ "key": "a" })).await.text(), &["Some"]);
}
