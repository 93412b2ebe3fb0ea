//! Tools: each kind of content, failure, progress, log messages, schemas and headers.

use std::time::Duration;

use mcp_core::{Content, LogLevel, McpContext, ToolError, mcp_provider};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::PIXEL;

/// Long enough for a client to see that messages arrive while the call runs.
const STEP: Duration = Duration::from_millis(50);

pub(crate) struct Tools;

#[mcp_provider]
impl Tools {
    /// Return a line of text.
    #[mcp_tool]
    fn test_simple_text(&self) -> &str {
        "This is a simple text response for testing."
    }

    /// Return an image.
    #[mcp_tool]
    fn test_image_content(&self) -> Content {
        Content::image(PIXEL, "image/png")
    }

    /// Return a sound.
    #[mcp_tool]
    fn test_audio_content(&self) -> Content {
        Content::audio(&include_bytes!("silence.wav")[..], "audio/wav")
    }

    /// Return an embedded resource.
    #[mcp_tool]
    fn test_embedded_resource(&self) -> Content {
        Content::resource("test://embedded-resource", "This is an embedded resource content.", "text/plain")
    }

    /// Return text, an image and a resource together.
    #[mcp_tool]
    fn test_multiple_content_types(&self) -> Vec<Content> {
        let data = json!({ "test": "data", "value": 123 }).to_string();
        vec![
            Content::text("Multiple content types test:"),
            self.test_image_content(),
            Content::resource("test://mixed-content-resource", data, "application/json"),
        ]
    }

    /// Fail, with a message for the model.
    #[mcp_tool]
    fn test_error_handling(&self) -> Result<(), ToolError> {
        Err(ToolError::new("This tool intentionally returns an error for testing"))
    }

    /// Send three log messages while running.
    #[mcp_tool]
    async fn test_tool_with_logging(&self, context: &McpContext) -> &str {
        for message in ["Tool execution started", "Tool processing data", "Tool execution completed"] {
            context.log(LogLevel::Info, message);
            sleep(STEP).await;
        }
        "Logged three messages."
    }

    /// Send one log message, if the client wants it.
    #[mcp_tool]
    fn test_logging_tool(&self, context: &McpContext) -> &str {
        context.log(LogLevel::Error, "Only for a client that asked for log messages");
        "Logged one message."
    }

    /// Report progress three times while running.
    #[mcp_tool]
    async fn test_tool_with_progress(&self, context: &McpContext) -> &str {
        for done in [0, 50, 100] {
            context.progress(done, 100, "");
            sleep(STEP).await;
        }
        "Reported progress."
    }

    /// Echo an argument that the client repeats in a header.
    #[mcp_tool]
    fn test_mirrored_header(&self, #[mcp_param(header = "Region")] region: &str) -> String {
        format!("Region: {region}")
    }

    /// Echo a contact that fits a hand-written JSON Schema 2020-12.
    #[mcp_tool(input_schema = contact_schema())]
    fn json_schema_2020_12_tool(&self, #[mcp_param(flatten)] contact: Value) -> String {
        format!("Contact: {contact}")
    }
}

/// It has each keyword that the suite expects to find unchanged in the list.
fn contact_schema() -> Value {
    let text = json!({ "type": "string" });
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {
            "address": {
                "$anchor": "addressDef",
                "type": "object",
                "properties": { "street": text, "city": text },
            },
        },
        "properties": {
            "name": text,
            "address": { "$ref": "#/$defs/address" },
            "contactMethod": { "type": "string", "enum": ["phone", "email"] },
            "phone": text,
            "email": text,
        },
        "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
        "if": { "properties": { "contactMethod": { "const": "phone" } }, "required": ["contactMethod"] },
        "then": { "required": ["phone"] },
        "else": { "required": ["email"] },
        "additionalProperties": false,
    })
}
