//! The benchmark's tools on Inlay, with every setting at its default.

use axum::Router;
use fixture::{Page, Sum};
use mcp_core::{Server, mcp_provider};
use mcp_transport_http::McpHttp;

struct Site;

#[mcp_provider]
impl Site {
    /// Add two numbers.
    #[mcp_tool(read_only = true)]
    fn add(&self, a: i64, b: i64) -> Sum {
        Sum { sum: a + b }
    }

    /// List the newest articles.
    #[mcp_tool]
    fn articles(&self, limit: usize) -> Page {
        fixture::page(limit)
    }

    /// Return the text unchanged.
    #[mcp_tool]
    fn echo(&self, text: String) -> String {
        text
    }
}

struct Searches;

macro_rules! searches {
    ($($name:ident)*) => {
        #[mcp_provider]
        impl Searches {$(
            /// Search one kind of record by keyword and return the best matches first.
            #[mcp_tool(read_only = true)]
            fn $name(
                &self,
                #[mcp_param(description = "Words to look for.")] query: String,
                #[mcp_param(description = "The most results to return.")] limit: Option<u32>,
            ) -> String {
                format!("{}: {query} {limit:?}", stringify!($name))
            }
        )*}
    };
}
fixture::with_searches!(searches);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = Server::builder("bench", "1.0.0").provider(Site).provider(Searches).build()?;
    let mcp = McpHttp::builder(server).build()?;
    Ok(fixture::serve(Router::new().route_service("/mcp", mcp))?)
}
