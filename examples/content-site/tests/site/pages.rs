//! The site's own pages and login.

use axum::{
    Router,
    body::{Body, to_bytes},
    http::{Request, StatusCode},
};
use tower::ServiceExt;

fn site(files: &[(&str, &str)]) -> Router {
    content_site::app(&[crate::serve(crate::channel_of(files))], "s3cret").unwrap()
}

pub(crate) async fn get_as(site: &Router, uri: &str, authorization: Option<&str>) -> (StatusCode, String) {
    let request =
        authorization.iter().fold(Request::get(uri), |get, value| get.header("authorization", *value));
    let response = site.clone().oneshot(request.body(Body::empty()).unwrap()).await.unwrap();
    let status = response.status();
    (status, String::from_utf8(to_bytes(response.into_body(), usize::MAX).await.unwrap().into()).unwrap())
}

async fn page(site: &Router, uri: &str) -> String {
    let (status, html) = get_as(site, uri, None).await;
    assert_eq!(status, StatusCode::OK, "{uri}");
    html
}

fn links<'a>(html: &'a str, prefix: &str) -> Vec<&'a str> {
    let targets = html.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    targets.filter(|target| target.starts_with(prefix)).collect()
}

#[tokio::test]
async fn the_index_leads_page_by_page_to_every_document() {
    let paths: Vec<String> = (100..220).map(|n| format!("café & co/50% off? #{n}.md")).collect();
    let site = site(&paths.iter().map(|path| (path.as_str(), path.as_str())).collect::<Vec<_>>());

    let mut expected = 100..220;
    let mut next = Some("/".to_owned());
    while let Some(uri) = next {
        let index = page(&site, &uri).await;
        for link in links(&index, "/docs/") {
            assert!(page(&site, link).await.contains(&format!("#{}.md</p>", expected.next().unwrap())));
        }
        next = links(&index, "/?cursor=").pop().map(str::to_owned);
    }
    assert!(expected.is_empty());
}

#[tokio::test]
async fn text_stays_text() {
    let text = "---\ntitle: </title><script>1</script>\n---\n<script>2</script>\n\nSee <img onerror=3>.";
    let site = site(&[("\"><script>.md", text)]);
    for uri in ["/", "/docs/%22%3E%3Cscript%3E.md", "/search?q=%22%3E%3Cscript%3E"] {
        let html = page(&site, uri).await;
        assert!(html.contains("&lt;script&gt;1"), "{html}");
        assert!(!html.contains("<script") && !html.contains("<img"), "{html}");
    }
}

#[tokio::test]
async fn only_links_that_run_no_script_are_kept() {
    let text = "[a](JavaScript:x) [b](java&#9;script:x) <javascript:x> [c](data:text/html,x) \
                [d](https://example.com/a:b) [e](other.md#a:b)";
    let html = page(&site(&[("links.md", text)]), "/docs/links.md").await;
    assert_eq!(links(&html, ""), ["/", "", "", "", "", "https://example.com/a:b", "other.md#a:b"]);
}

#[tokio::test]
async fn mistakes_get_their_status() {
    let site = site(&[]);
    let long_query = format!("/search?q={}", "a".repeat(201));
    for (uri, status) in [("/docs/missing.md", 404), ("/docs/../Cargo.toml", 404), (&long_query, 400)] {
        assert_eq!(get_as(&site, uri, None).await.0, status, "{uri}");
    }
}

#[tokio::test]
async fn the_admin_page_needs_the_token_and_a_wrong_one_is_always_refused() {
    let site = site(&[]);
    for (uri, authorization, status) in [
        ("/admin", Some("Bearer s3cret"), 200),
        ("/admin", Some("bearer  s3cret"), 200),
        ("/admin", None, 401),
        ("/admin", Some("Bearer s3cre"), 401),
        ("/admin", Some("Basic s3cret"), 401),
        ("/", Some("Bearer"), 401),
        ("/mcp", Some("Bearer wrong"), 401),
    ] {
        assert_eq!(get_as(&site, uri, authorization).await.0, status, "{uri} {authorization:?}");
    }
}
