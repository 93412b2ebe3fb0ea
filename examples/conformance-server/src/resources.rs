//! Resources: text, binary, and JSON from a template.

use mcp_core::mcp_provider;
use serde_json::{Value, json};

use crate::PIXEL;

pub(crate) struct Resources;

#[mcp_provider]
impl Resources {
    /// A line of text.
    #[mcp_resource(uri = "test://static-text", mime_type = "text/plain")]
    fn static_text(&self) -> &str {
        "This is the content of the static text resource."
    }

    /// An image.
    #[mcp_resource(uri = "test://static-binary", mime_type = "image/png")]
    fn static_binary(&self) -> &[u8] {
        PIXEL
    }

    /// The data of one id.
    #[mcp_resource(uri = "test://template/{id}/data")]
    fn data(&self, id: &str) -> Value {
        json!({ "id": id, "templateTest": true, "data": format!("Data for ID: {id}") })
    }
}
