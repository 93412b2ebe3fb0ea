//! Content blocks: text, media, links and embedded resources.

use base64::Engine;
use base64::engine::general_purpose::PAD;
use bytes::Bytes;

use super::write_str;
use crate::Revision;

/// One block of a result. Return it, or a `Vec` of them, for anything but plain text or JSON.
///
/// ```
/// use mcp_core::Content;
///
/// fn chart(png: Vec<u8>) -> Vec<Content> {
///     vec![Content::text("Visits this week:"), Content::image(png, "image/png")]
/// }
/// ```
///
/// A client whose revision has no audio or links gets a line of text in their place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content(Block);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Block {
    Text(String),
    Image { data: Bytes, mime_type: String },
    Audio { data: Bytes, mime_type: String },
    Link { uri: String, name: String },
    EmbeddedText { uri: String, mime_type: String, text: String },
    EmbeddedBlob { uri: String, mime_type: String, data: Bytes },
}

impl Content {
    /// Text for the model.
    pub fn text(text: impl Into<String>) -> Self {
        Self(Block::Text(text.into()))
    }

    /// An image, given as the bytes of its file.
    pub fn image(data: impl Into<Bytes>, mime_type: impl Into<String>) -> Self {
        Self(Block::Image { data: data.into(), mime_type: mime_type.into() })
    }

    /// A sound, given as the bytes of its file.
    pub fn audio(data: impl Into<Bytes>, mime_type: impl Into<String>) -> Self {
        Self(Block::Audio { data: data.into(), mime_type: mime_type.into() })
    }

    /// A link to a resource that the client may read if it wants to.
    pub fn link(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self(Block::Link { uri: uri.into(), name: name.into() })
    }

    /// A text resource, embedded whole.
    pub fn resource(uri: impl Into<String>, text: impl Into<String>, mime_type: impl Into<String>) -> Self {
        Self(Block::EmbeddedText { uri: uri.into(), mime_type: mime_type.into(), text: text.into() })
    }

    /// A binary resource, embedded whole.
    pub fn blob(uri: impl Into<String>, data: impl Into<Bytes>, mime_type: impl Into<String>) -> Self {
        Self(Block::EmbeddedBlob { uri: uri.into(), mime_type: mime_type.into(), data: data.into() })
    }

    pub(super) fn is_resource(&self) -> bool {
        matches!(self.0, Block::Link { .. } | Block::EmbeddedText { .. } | Block::EmbeddedBlob { .. })
    }

    pub(super) fn size(&self) -> usize {
        let encoded = |data: &Bytes| data.len().div_ceil(3) * 4;
        32 + match &self.0 {
            Block::Text(text) => text.len(),
            Block::Image { data, .. } | Block::Audio { data, .. } => encoded(data),
            Block::Link { uri, name } => uri.len() + name.len(),
            Block::EmbeddedText { uri, text, .. } => uri.len() + text.len(),
            Block::EmbeddedBlob { uri, data, .. } => uri.len() + encoded(data),
        }
    }

    pub(crate) fn to_json(&self) -> String {
        let mut json = Vec::with_capacity(self.size());
        self.write(&mut json, Revision::ALL[0]);
        String::from_utf8_lossy(&json).into_owned()
    }

    /// Writes it as the contents of the resource at `uri`, unless it has a URI or a type of its own.
    pub(crate) fn write_as_resource(&self, out: &mut Vec<u8>, uri: &str, mime_type: &str) {
        match &self.0 {
            Block::Text(text) => write_resource(out, uri, mime_type, Data::Text(text)),
            Block::Link { uri: target, .. } => write_resource(out, uri, "text/uri-list", Data::Text(target)),
            Block::Image { data, mime_type } | Block::Audio { data, mime_type } => {
                write_resource(out, uri, mime_type, Data::Binary(data));
            }
            Block::EmbeddedText { uri, mime_type, text } => {
                write_resource(out, uri, mime_type, Data::Text(text))
            }
            Block::EmbeddedBlob { uri, mime_type, data } => {
                write_resource(out, uri, mime_type, Data::Binary(data))
            }
        }
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>, revision: Revision) {
        match &self.0 {
            Block::Text(text) => write_text_block(out, text),
            Block::Audio { mime_type, .. } if !revision.has_audio() => {
                write_text_block(out, &format!("[Audio ({mime_type}), which MCP {revision} cannot carry]"));
            }
            Block::Link { uri, name } if !revision.has_resource_links() => {
                write_text_block(out, &format!("{name}: {uri}"));
            }
            Block::Image { data, mime_type } => {
                write_object(out, &[("type", "image"), ("mimeType", mime_type)], Some(("data", data)));
            }
            Block::Audio { data, mime_type } => {
                write_object(out, &[("type", "audio"), ("mimeType", mime_type)], Some(("data", data)));
            }
            Block::Link { uri, name } => {
                write_object(out, &[("type", "resource_link"), ("uri", uri), ("name", name)], None);
            }
            Block::EmbeddedText { uri, mime_type, .. } | Block::EmbeddedBlob { uri, mime_type, .. } => {
                out.extend_from_slice(br#"{"type":"resource","resource":"#);
                self.write_as_resource(out, uri, mime_type);
                out.push(b'}');
            }
        }
    }
}

pub(crate) fn write_text_block(out: &mut Vec<u8>, text: &str) {
    out.extend_from_slice(br#"{"type":"text","text":"#);
    write_str(out, text);
    out.push(b'}');
}

#[derive(Clone, Copy)]
pub(crate) enum Data<'a> {
    Text(&'a str),
    Binary(&'a [u8]),
}

pub(crate) fn write_resource(out: &mut Vec<u8>, uri: &str, mime_type: &str, data: Data<'_>) {
    match data {
        Data::Text(text) => write_object(out, &[("uri", uri), ("mimeType", mime_type), ("text", text)], None),
        Data::Binary(data) => {
            write_object(out, &[("uri", uri), ("mimeType", mime_type)], Some(("blob", data)))
        }
    }
}

fn base64_engine() -> impl Engine {
    #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
    return base64::engine::Simd::standard(PAD);
    #[cfg(not(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon"))))]
    return base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, PAD);
}

/// An object of at least one text field, and perhaps one in Base64.
fn write_object(out: &mut Vec<u8>, texts: &[(&str, &str)], binary: Option<(&str, &[u8])>) {
    for (index, (key, text)) in texts.iter().enumerate() {
        out.push(if index == 0 { b'{' } else { b',' });
        write_str(out, key);
        out.push(b':');
        write_str(out, text);
    }
    if let Some((key, data)) = binary {
        out.push(b',');
        write_str(out, key);
        out.extend_from_slice(b":\"");
        let start = out.len();
        out.resize(start + data.len().div_ceil(3) * 4, 0);
        base64_engine().encode_slice(data, &mut out[start..]).expect("the space is that of padded Base64");
        out.push(b'"');
    }
    out.push(b'}');
}
