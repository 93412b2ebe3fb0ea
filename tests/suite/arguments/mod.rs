//! Input schemas, and the checks and repairs behind them.

mod coercion;
mod fixtures;
mod property;
mod refusal;
mod schema;
mod shapes;

use std::fmt::Debug;
use std::marker::PhantomData;

use mcp_core::mcp_provider;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::wire::{Client, HANDSHAKE, Reply, assert_has};

struct Takes<T>(PhantomData<fn(T)>);

#[mcp_provider]
impl<T: DeserializeOwned + JsonSchema + Debug> Takes<T> {
    #[mcp_tool]
    fn take(&self, it: T) -> String {
        format!("{it:?}")
    }
}

/// A tool whose one parameter, `it`, is a `T`.
struct Tool<T>(Client, PhantomData<T>);

fn taking<T: DeserializeOwned + JsonSchema + Debug + 'static>() -> Tool<T> {
    Tool(Client::of(Takes::<T>(PhantomData)).speaking(HANDSHAKE), PhantomData)
}

impl<T: Debug> Tool<T> {
    async fn input_schema(&self) -> Value {
        self.0.tool("take").await["inputSchema"].take()
    }

    async fn schema(&self) -> Value {
        self.input_schema().await["properties"]["it"].take()
    }

    /// `it` is JSON text, so that a test can spell numbers and repeat keys.
    async fn send(&self, it: impl ToString) -> Reply {
        let message = self.0.message("tools/call", json!({ "name": "take", "arguments": { "it": "HERE" } }));
        self.0.post(message.to_string().replace(r#""HERE""#, &it.to_string())).await
    }

    async fn reads(&self, it: impl ToString, expected: T) -> &Self {
        assert_eq!(
            self.send(it.to_string()).await.text(),
            format!("{expected:?}"),
            "from {}",
            it.to_string()
        );
        self
    }

    async fn refuses(&self, it: impl ToString, words: &[&str]) -> &Self {
        assert_has(&self.send(it).await.refusal(), words);
        self
    }
}
