//! The explorer: one page that is an MCP client of the address that it came from.
//!
//! A host may route only the endpoint's own path, so scripts and styles are inside the page. It is the same
//! for every server and caller, which is why it needs no credentials.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use http::request::Parts;
use http::{HeaderValue, Method, Response, header};

use crate::McpBody;
use crate::media::{self, EVENT_STREAM, JSON};

const STYLES: &[&str] = &[
    include_str!("style/base.css"),
    include_str!("style/frame.css"),
    include_str!("style/form.css"),
    include_str!("style/outcome.css"),
];

/// These become one module, so no two may declare the same name. Only the last does anything as it loads.
const SCRIPTS: &[&str] = &[
    include_str!("script/dom.js"),
    include_str!("script/json.js"),
    include_str!("script/client/call.js"),
    include_str!("script/client/catalog.js"),
    include_str!("script/client/connection.js"),
    include_str!("script/client/headers.js"),
    include_str!("script/client/http.js"),
    include_str!("script/client/request.js"),
    include_str!("script/form/compound.js"),
    include_str!("script/form/editor.js"),
    include_str!("script/form/field.js"),
    include_str!("script/form/schema.js"),
    include_str!("script/view/clients.js"),
    include_str!("script/view/content.js"),
    include_str!("script/view/failure.js"),
    include_str!("script/view/item.js"),
    include_str!("script/view/outcome.js"),
    include_str!("script/view/overview.js"),
    include_str!("script/view/question.js"),
    include_str!("script/view/sidebar.js"),
    include_str!("script/view/transcript.js"),
    include_str!("script/view/widgets.js"),
    include_str!("script/main.js"),
];

struct Page {
    html: Bytes,
    policy: HeaderValue,
}

static PAGE: LazyLock<Page> = LazyLock::new(|| {
    let (style, script) = (join(STYLES), join(SCRIPTS));
    let policy = format!(
        "default-src 'none'; script-src '{}'; style-src '{}'; connect-src 'self'; img-src data:; \
         media-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
        hash(&script),
        hash(&style),
    );
    Page {
        html: format!(include_str!("page.html"), style = style, script = script).into(),
        policy: policy.try_into().expect("printable ASCII is a valid header"),
    }
});

/// The files as one text, without their imports of each other.
///
/// Lines end in LF whatever the checkout did to them, since that is what a browser hashes.
fn join(files: &[&str]) -> String {
    let (mut joined, mut in_import) = (String::new(), false);
    for line in files.iter().flat_map(|file| file.lines()) {
        if in_import || line.starts_with("import ") {
            in_import = !line.ends_with(';');
        } else {
            joined.extend([line, "\n"]);
        }
    }
    joined
}

fn hash(source: &str) -> String {
    format!("sha256-{}", STANDARD.encode(hmac_sha256::Hash::hash(source.as_bytes())))
}

/// Whether this is a browser's GET. A client that likes one of MCP's own types as much is an MCP client.
pub(crate) fn is_wanted(request: &Parts) -> bool {
    let quality = |name| media::quality(&request.headers, name).unwrap_or(0.0);
    request.method == Method::GET && {
        let html = quality("text/html");
        html > quality(JSON).max(quality(EVENT_STREAM)) && html >= quality("text/*").max(quality("*/*"))
    }
}

pub(crate) fn page() -> Response<McpBody> {
    let mut response = Response::new(McpBody::bytes(PAGE.html.clone()));
    let fixed = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        // A proxy that minified the script would break its hash.
        (header::CACHE_CONTROL, "no-cache, no-transform"),
        (header::VARY, "accept"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let headers = response.headers_mut();
    headers.extend(fixed.map(|(name, value)| (name, HeaderValue::from_static(value))));
    headers.insert(header::CONTENT_SECURITY_POLICY, PAGE.policy.clone());
    response
}
