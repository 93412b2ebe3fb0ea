//! What each type of site needs, and how much of that this one has.

use mcp_core::mcp_provider;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::database::{Database, SCHEMA_VERSION};
use crate::scope;

pub(crate) const CONFIGURED: &str = "cms://system/compatibility/configured";

pub(crate) struct Compatibility(pub(crate) Database);

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum SiteType {
    /// A company's site.
    #[default]
    Biz,
    Blog,
    Shop,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Needs {
    site_type: SiteType,
    pages: Vec<&'static str>,
    design_tokens: Vec<&'static str>,
}

impl SiteType {
    fn needs(self) -> Needs {
        let (pages, design_tokens) = match self {
            Self::Biz => (vec!["home", "about", "contact"], vec!["color-accent", "font-body"]),
            Self::Blog => (vec!["home", "archive"], vec!["font-body", "font-heading"]),
            Self::Shop => (vec!["home", "terms", "returns"], vec!["color-accent", "color-price"]),
        };
        Needs { site_type: self, pages, design_tokens }
    }
}

#[mcp_provider(authenticated)]
impl Compatibility {
    /// This installation's versions, and what it still lacks for each type of site.
    #[mcp_resource(uri = CONFIGURED, mime_type = "application/json", required_scope = scope::ADMINISTRATION_READ)]
    async fn configured_compatibility(&self) -> anyhow::Result<Value> {
        let pages = self.names("SELECT slug FROM pages WHERE status != 'draft'").await?;
        let tokens = self.names("SELECT name FROM design_tokens").await?;
        let missing = [SiteType::Biz, SiteType::Blog, SiteType::Shop].map(|site_type| {
            let mut needs = site_type.needs();
            needs.pages.retain(|needed| !pages.iter().any(|slug| slug == needed));
            needs.design_tokens.retain(|needed| !tokens.iter().any(|name| name == needed));
            needs
        });
        Ok(
            json!({ "version": env!("CARGO_PKG_VERSION"), "schemaVersion": SCHEMA_VERSION, "missing": missing }),
        )
    }

    /// The published pages and the design tokens that a company's site needs.
    #[mcp_resource(uri = "cms://system/compatibility/default", mime_type = "application/json")]
    fn default_compatibility(&self) -> Needs {
        SiteType::default().needs()
    }

    /// The published pages and the design tokens that a type of site needs.
    #[mcp_resource(uri = "cms://system/compatibility/default{?siteType}", mime_type = "application/json")]
    fn site_type_compatibility(&self, #[mcp_param(name = "siteType")] site_type: Option<SiteType>) -> Needs {
        site_type.unwrap_or_default().needs()
    }

    async fn names(&self, sql: &'static str) -> anyhow::Result<Vec<String>> {
        self.0.query(sql, (), |row| row.get(0)).await
    }
}
