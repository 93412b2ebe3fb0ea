//! From the bytes of one file to a [`Document`].

use anyhow::{Context, ensure};
use mcp_core::confine::ContentRoot;
use mcp_core::shape::{Asset, Image, RichText};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{links, markdown};

/// One Markdown document, with all that the site knows of it. A mixin decides what MCP clients see.
#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct Document {
    /// Given by the store. It lasts through edits, until the site restarts.
    pub id: i64,
    /// Where it is in the store, such as `/site/guides/setup.md`.
    pub location: String,
    /// Where it is in its channel, such as `guides/setup.md`.
    pub path: String,
    /// From the front matter, else the first top-level heading, else the path.
    pub title: String,
    /// Its page.
    pub url: Asset,
    /// The picture that its front matter names.
    pub image: Option<Image>,
    /// Its text.
    pub body: RichText,
    /// The text as it was written, without the front matter.
    pub markdown: String,
    /// What the editors say about it among themselves.
    pub editorial_notes: Option<String>,
}

#[derive(Default, Deserialize)]
struct FrontMatter {
    #[serde(alias = "Title")]
    title: Option<String>,
    /// Some site generators have a table here, which must not cost us the document.
    #[serde(default)]
    image: serde_json::Value,
    editorial_notes: Option<String>,
}

impl Document {
    /// Reads a file in UTF-8 (or UTF-16 with a byte-order mark), with YAML, TOML or no front matter.
    pub fn parse(root: &ContentRoot, path: &str, bytes: &[u8]) -> anyhow::Result<Self> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        ensure!(!malformed, "not UTF-8 text; save it as UTF-8");
        ensure!(!text.contains('\0'), "has NUL bytes, so it is not text or not UTF-8");
        let text = text.replace("\r\n", "\n").replace('\r', "\n");

        let (matter, body) = split_front_matter(&text)?;
        let path = normalize_path(path);
        let title = matter.title.filter(|title| !title.trim().is_empty()).or_else(|| markdown::title(body));
        let title = title.map_or_else(|| path.clone(), |title| one_line(&title));
        let location = location(root, &path);
        ensure!(root.contains(&location), "its name has `..` between backslashes");
        Ok(Self {
            id: 0,
            location,
            title,
            url: links::to(&path).into(),
            image: matter.image.as_str().map(|image| links::stored(&path, image).into()),
            body: markdown::to_html(body, |link| links::stored(&path, link)).into(),
            markdown: body.trim_start_matches('\n').to_owned(),
            editorial_notes: matter.editorial_notes,
            path,
        })
    }
}

/// Where the store keeps `path` of the channel at `root`.
pub(crate) fn location(root: &ContentRoot, path: &str) -> String {
    format!("{}/{}", root.path(), normalize_path(path))
}

/// macOS may spell `é` in a file name as two code points, where a keyboard types one.
pub(crate) fn normalize_path(path: &str) -> String {
    path.nfc().collect()
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn split_front_matter(text: &str) -> anyhow::Result<(FrontMatter, &str)> {
    if let Some((yaml, body)) = fenced(text, "---") {
        let options = serde_saphyr::options! { with_snippet: false };
        let matter: Option<_> =
            serde_saphyr::from_str_with_options(yaml, options).context("invalid YAML front matter")?;
        Ok((matter.unwrap_or_default(), body))
    } else if let Some((toml, body)) = fenced(text, "+++") {
        Ok((toml::from_str(toml).context("invalid TOML front matter")?, body))
    } else {
        Ok((FrontMatter::default(), text))
    }
}

/// Splits off a leading block between two `fence` lines. The block keeps the end of the opening
/// line, so that a parser's line numbers are those of the file.
fn fenced<'a>(text: &'a str, fence: &str) -> Option<(&'a str, &'a str)> {
    let rest = text.trim_start().strip_prefix(fence)?;
    let mut lines = rest.split_inclusive('\n');
    let mut end = lines.next().filter(|line| line.trim().is_empty())?.len();
    for line in lines {
        if line.trim_end() == fence {
            return Some((&rest[..end], &rest[end + line.len()..]));
        }
        end += line.len();
    }
    None
}
