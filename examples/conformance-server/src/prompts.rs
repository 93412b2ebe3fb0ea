//! Prompts, and the completion of their arguments.

use mcp_core::{Content, mcp_provider};

use crate::PIXEL;

pub(crate) struct Prompts;

#[mcp_provider]
impl Prompts {
    /// A prompt without arguments.
    #[mcp_prompt]
    fn test_simple_prompt(&self) -> &str {
        "This is a simple prompt for testing."
    }

    /// A prompt that repeats its arguments.
    #[mcp_prompt]
    fn test_prompt_with_arguments(
        &self,
        /// Any text. Some words are suggested.
        #[mcp_param(complete = words)]
        arg1: &str,
        /// Any text.
        arg2: &str,
    ) -> String {
        format!("Prompt with arguments: arg1='{arg1}', arg2='{arg2}'")
    }

    fn words(&self, typed: &str) -> Vec<&str> {
        ["paris", "park", "party", "test"].into_iter().filter(|word| word.starts_with(typed)).collect()
    }

    /// A prompt with an embedded resource.
    #[mcp_prompt]
    fn test_prompt_with_embedded_resource(
        &self,
        /// The URI to give the resource.
        #[mcp_param(name = "resourceUri")]
        uri: &str,
    ) -> Vec<Content> {
        vec![
            Content::resource(uri, "Embedded resource content for testing.", "text/plain"),
            Content::text("Please process the embedded resource above."),
        ]
    }

    /// A prompt with an image.
    #[mcp_prompt]
    fn test_prompt_with_image(&self) -> Vec<Content> {
        vec![Content::image(PIXEL, "image/png"), Content::text("Please analyze the image above.")]
    }
}
