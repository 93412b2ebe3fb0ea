//! Link rewriting and Markdown, with the feature `html`.

use htmd::HtmlToMarkdown;
use htmd::element_handler::{HandlerResult, Handlers};
use htmd::options::{BulletListMarker, NestingDepthLimit, Options};
use http::Uri;
use lol_html::html_content::Element;
use lol_html::{RewriteStrSettings, element, rewrite_str};
use serde_json::{Map, Value, json};

use super::link::absolute;
use super::{Failure, Medium, kinds};
use crate::shape::Recipient;

/// The conversion to Markdown recurses, so deeper HTML is an error and not a stack overflow.
const DEEPEST_HTML: usize = 128;

/// Turns the links that content is stored with into those that the site serves.
///
/// It sees each link in [`RichText`](crate::shape::RichText), and each [`Asset`](crate::shape::Asset) and
/// [`Image`](crate::shape::Image). What it returns is then resolved against the server's public URL.
/// A closure `Fn(&str) -> Option<String>` is a resolver too.
///
/// ```
/// use mcp_core::shape::{LinkResolver, Recipient};
/// use mcp_core::Server;
///
/// struct SiteLinks;
///
/// impl LinkResolver for SiteLinks {
///     fn resolve(&self, link: &str, _: Recipient<'_>) -> Option<String> {
///         link.strip_prefix("doc:").map(|id| format!("/articles/{id}"))
///     }
///
///     fn variants(&self, image: &str, _: Recipient<'_>) -> Vec<(String, String)> {
///         vec![("thumbnail".into(), format!("{image}?width=200"))]
///     }
/// }
///
/// Server::builder("my-site", "1.0.0").public_url("https://example.com/mcp").link_resolver(SiteLinks).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait LinkResolver: Send + Sync + 'static {
    /// Where `link` leads on the site, or `None` to keep it.
    fn resolve(&self, link: &str, recipient: Recipient<'_>) -> Option<String>;

    /// The name and link of each variant of the image that is stored as `image`. There are none by default.
    fn variants(&self, image: &str, recipient: Recipient<'_>) -> Vec<(String, String)> {
        let _ = (image, recipient);
        Vec::new()
    }
}

impl<F: Fn(&str) -> Option<String> + Send + Sync + 'static> LinkResolver for F {
    fn resolve(&self, link: &str, _: Recipient<'_>) -> Option<String> {
        self(link)
    }
}

#[derive(Default)]
pub(crate) struct Html {
    pub(crate) resolver: Option<Box<dyn LinkResolver>>,
    pub(crate) markdown: bool,
}

impl Html {
    pub(super) fn changes(&self, medium: Medium) -> bool {
        self.resolver.is_some() || (self.markdown && medium == Medium::RichText)
    }

    pub(super) fn render(
        &self,
        medium: Medium,
        text: &str,
        site: Option<&Uri>,
        recipient: Recipient<'_>,
    ) -> Result<Value, Failure> {
        let Some(resolver) = &self.resolver else { return Ok(to_markdown(text)?.into()) };
        let resolve =
            |link: &str| absolute(site, resolver.resolve(link, recipient).as_deref().unwrap_or(link));
        Ok(match medium {
            Medium::RichText if self.markdown => to_markdown(&rewrite_links(text, &resolve)?)?.into(),
            Medium::RichText => rewrite_links(text, &resolve)?.into(),
            Medium::Asset => resolve(text).into(),
            Medium::Image => {
                let variants = resolver.variants(text, recipient).into_iter();
                let variants: Map<_, _> =
                    variants.map(|(name, link)| (name, absolute(site, &link).into())).collect();
                json!({ "url": resolve(text), "variants": variants })
            }
        })
    }

    pub(super) fn describe(&self, medium: Medium, node: &mut Map<String, Value>) {
        if medium == Medium::RichText && self.markdown {
            node["contentMediaType"] = json!("text/markdown");
        } else if medium == Medium::Image && self.resolver.is_some() {
            let nullable = kinds(node).any(|kind| kind == "null");
            let link = json!({ "type": "string" });
            let properties =
                json!({ "url": link, "variants": { "type": "object", "additionalProperties": link } });
            node.insert("type".into(), if nullable { json!(["object", "null"]) } else { json!("object") });
            node.insert("properties".into(), properties);
            node.insert("required".into(), json!(["url", "variants"]));
        }
    }
}

fn rewrite_links(html: &str, resolve: &dyn Fn(&str) -> String) -> Result<String, Failure> {
    let rewrite = |element: &mut Element<'_, '_>| {
        for attribute in ["href", "src", "poster", "srcset"] {
            let Some(written) = element.get_attribute(attribute) else { continue };
            let link = htmlize::unescape_attribute(written);
            let link =
                if attribute == "srcset" { rewrite_candidates(&link, resolve) } else { resolve(link.trim()) };
            element.set_attribute(attribute, &htmlize::escape_attribute(link))?;
        }
        Ok(())
    };
    let handler = element!("[href], [src], [poster], [srcset]", rewrite);
    Ok(rewrite_str(
        html,
        RewriteStrSettings::new().with_strict(false).append_element_content_handler(handler),
    )?)
}

/// Rewrites `small.png 1x, large.png 2x`. A link ends at a space, since it may hold commas.
fn rewrite_candidates(mut srcset: &str, resolve: &dyn Fn(&str) -> String) -> String {
    let mut candidates = Vec::new();
    loop {
        srcset = srcset.trim_start_matches(|gap: char| gap == ',' || gap.is_ascii_whitespace());
        if srcset.is_empty() {
            return candidates.join(", ");
        }
        let (link, rest) = srcset.split_once(|gap: char| gap.is_ascii_whitespace()).unwrap_or((srcset, ""));
        let (size, rest) =
            if link.ends_with(',') { ("", rest) } else { rest.split_once(',').unwrap_or((rest, "")) };
        candidates
            .push(format!("{} {}", resolve(link.trim_end_matches(',')), size.trim()).trim_end().to_owned());
        srcset = rest;
    }
}

fn to_markdown(html: &str) -> std::io::Result<String> {
    // Padding would only cost tokens.
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        nesting_depth_limit: NestingDepthLimit::Error(DEEPEST_HTML),
        ..Options::default()
    };
    HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(vec!["script", "style"])
        .add_handler(vec!["del", "s", "strike"], struck_out)
        .add_handler(vec!["input"], checkbox)
        .build()
        .convert(html)
}

/// Without its marks, an old price would read as the current one.
fn struck_out(handlers: &dyn Handlers, element: &htmd::Element<'_>) -> Option<HandlerResult> {
    let text = handlers.walk_children_content(element.node, element.context);
    let words = text.trim();
    Some(if words.is_empty() { text } else { text.replacen(words, &format!("~~{words}~~"), 1) }.into())
}

fn checkbox(_: &dyn Handlers, element: &htmd::Element<'_>) -> Option<HandlerResult> {
    let mark = if element.node.attr("checked").is_some() { "[x] " } else { "[ ] " };
    element.node.attr("type")?.eq_ignore_ascii_case("checkbox").then(|| mark.into())
}
