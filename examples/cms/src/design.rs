//! Design tokens, and two guides that quote the live ones.

use std::collections::BTreeMap;

use mcp_core::{Server, mcp_provider};
use schemars::JsonSchema;
use serde::Serialize;

use crate::database::Database;
use crate::pages::SLUG;
use crate::{compatibility, scope};

const COMPONENTS: &str = "cms://design/components";
const INTERCHANGE: &str = "cms://design/interchange";

/// No character of it can end a CSS declaration or a Markdown code block.
const CSS_VALUE: &str = "^[A-Za-z0-9 #%.,()'-]+$";

pub(crate) struct Design(pub(crate) Database);

#[derive(Serialize, JsonSchema)]
struct DesignTokens {
    /// Each token's value, by its name.
    tokens: BTreeMap<String, String>,
}

#[mcp_provider(domain = "design", resource = "token", required_scope = scope::DESIGN_READ)]
impl Design {
    /// List the design tokens: the site's colours, fonts and sizes.
    #[mcp_tool(verb = "list", snapshot)]
    async fn list(&self) -> anyhow::Result<DesignTokens> {
        let tokens = self.0.query("SELECT name, value FROM design_tokens", (), |row| row.try_into()).await?;
        Ok(DesignTokens { tokens: BTreeMap::from_iter(tokens) })
    }

    /// Set a design token.
    #[mcp_tool(verb = "set", read_only = false, idempotent, required_scope = scope::DESIGN_WRITE)]
    async fn set(
        &self,
        /// Such as `color-accent`.
        #[mcp_param(pattern = SLUG, max_length = 100)]
        name: String,
        /// A CSS value, such as `#0a7`.
        #[mcp_param(pattern = CSS_VALUE, max_length = 200)]
        value: String,
        #[mcp_param(inject)] server: &Server,
    ) -> anyhow::Result<()> {
        self.0.run("REPLACE INTO design_tokens (name, value) VALUES (?, ?)", [name, value]).await?;
        for uri in [COMPONENTS, INTERCHANGE, compatibility::CONFIGURED] {
            server.resource_updated(uri);
        }
        Ok(())
    }

    /// How to write a component for this site.
    #[mcp_resource(uri = COMPONENTS, mime_type = "text/markdown")]
    async fn component_guide(&self) -> anyhow::Result<String> {
        let tokens = self.list().await?.tokens;
        let properties: String =
            tokens.iter().map(|(name, value)| format!("  --{name}: {value};\n")).collect();
        Ok(format!(
            "# Components\n\n\
             Take each colour, font and size from a design token, as `var(--NAME)`. This site has:\n\n\
             ```css\n:root {{\n{properties}}}\n```\n"
        ))
    }

    /// How to move a design from one site to another.
    #[mcp_resource(uri = INTERCHANGE, mime_type = "text/markdown")]
    async fn interchange_guide(&self) -> anyhow::Result<String> {
        let design = serde_json::to_string_pretty(&self.list().await?)?;
        Ok(format!(
            "# Design interchange\n\n\
             `design_token_list` exports a design. To import one, call `design_token_set` for each token. \
             This site's design is:\n\n\
             ```json\n{design}\n```\n"
        ))
    }
}
