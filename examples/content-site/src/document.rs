//! From the bytes of one file to a [`Document`].

use anyhow::{Context, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::markdown;

/// One Markdown document.
#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct Document {
    /// Where it is in the site, such as `guides/setup.md`.
    pub path: String,
    /// From the front matter, else the first top-level heading, else the path.
    pub title: String,
    /// The text, without its front matter.
    pub markdown: String,
}

#[derive(Default, Deserialize)]
struct FrontMatter {
    #[serde(alias = "Title")]
    title: Option<String>,
}

impl Document {
    /// Reads a file in UTF-8 (or UTF-16 with a byte-order mark), with YAML, TOML or no front matter.
    pub fn parse(path: &str, bytes: &[u8]) -> anyhow::Result<Self> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        ensure!(!malformed, "not UTF-8 text; save it as UTF-8");
        ensure!(!text.contains('\0'), "has NUL bytes, so it is not text or not UTF-8");
        let text = text.replace("\r\n", "\n").replace('\r', "\n");

        let (matter, body) = split_front_matter(&text)?;
        let path = normalize_path(path);
        let title = matter.title.filter(|title| !title.trim().is_empty()).or_else(|| markdown::title(body));
        let title = title.map_or_else(|| path.clone(), |title| one_line(&title));
        Ok(Self { path, title, markdown: body.trim_start_matches('\n').to_owned() })
    }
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
