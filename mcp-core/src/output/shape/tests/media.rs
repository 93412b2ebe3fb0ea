//! Rich text, files and images.

use super::*;
use crate::output::media::Media;
use crate::shape::{Asset, Image, RichText};

#[derive(Serialize, JsonSchema)]
struct Typed {
    body: RichText,
    file: Asset,
    images: Vec<Image>,
    cover: Option<Image>,
}

#[derive(Serialize, JsonSchema)]
struct Plain {
    body: String,
    file: String,
    images: Vec<String>,
    cover: Option<String>,
}

/// The same page through the types and through a mixin, which must agree.
#[track_caller]
fn page(media: Media, html: &str) -> Value {
    let mixin = Mixin::<Plain>::new().rich_text("body").asset("file").image("images").image("cover");
    let mut site = site(mixin);
    site.shaping.media = media;
    site.shaping.media.site = "https://example.com/mcp".parse().ok();
    let typed =
        Typed { body: html.into(), file: "a b.pdf".into(), images: vec!["/a.png".into()], cover: None };
    let plain =
        Plain { body: html.into(), file: "a b.pdf".into(), images: vec!["/a.png".into()], cover: None };
    assert_eq!(json!(typed), json!(plain));
    assert_eq!(site.schema::<Typed>(), site.schema::<Plain>());
    assert_eq!(site.checked(&flat(&plain))["images"], site.checked(&typed)["images"]);
    assert_eq!(site.checked(&plain), site.checked(&typed));
    site.json(&typed)
}

#[test]
fn by_default_html_stays_and_an_asset_is_one_link() {
    let html = r#"<a href="doc:7">x</a>"#;
    let (file, images) = ("https://example.com/a%20b.pdf", ["https://example.com/a.png"]);
    assert_eq!(
        page(Media::default(), html),
        json!({ "body": html, "file": file, "images": images, "cover": null })
    );
}

#[cfg(feature = "html")]
mod html {
    use super::*;
    use crate::shape::LinkResolver;

    struct Links;

    impl LinkResolver for Links {
        fn resolve(&self, link: &str, _: Recipient<'_>) -> Option<String> {
            link.strip_prefix("doc:").map(|id| format!("/articles/{id}"))
        }

        fn variants(&self, image: &str, _: Recipient<'_>) -> Vec<(String, String)> {
            vec![("small".into(), format!("{image}?w=200"))]
        }
    }

    fn media(resolver: bool, markdown: bool) -> Media {
        let mut media = Media::default();
        media.html.resolver = resolver.then(|| Box::new(Links) as _);
        media.html.markdown = markdown;
        media
    }

    #[test]
    fn a_resolver_rewrites_links_and_lists_variants() {
        let html = r##"<A HREF='doc:7?a&amp;copy=&quot;'>href="doc:8"</A><a href="#top"><img srcset="a,b.png 1x,/c.png, d.png 2x">"##;
        let page = page(media(true, false), html);
        let expected = concat!(
            r##"<A HREF="https://example.com/articles/7?a&amp;copy=%22">href="doc:8"</A><a href="#top">"##,
            r#"<img srcset="https://example.com/a,b.png 1x, https://example.com/c.png, https://example.com/d.png 2x">"#,
        );
        assert_eq!(page["body"], expected);
        let variants = json!({ "small": "https://example.com/a.png?w=200" });
        assert_eq!(page["images"], json!([{ "url": "https://example.com/a.png", "variants": variants }]));
    }

    #[test]
    fn markdown_keeps_the_text_and_its_links() {
        let html = r#"<h1>Caf&eacute;</h1><script>x()</script><ul><li><a href="doc:7">next</a></ul>"#;
        assert_eq!(page(media(false, true), html)["body"], "# Café\n\n- [next](doc:7)");
        assert_eq!(
            page(media(true, true), html)["body"],
            "# Café\n\n- [next](https://example.com/articles/7)"
        );
    }

    #[test]
    fn markdown_keeps_what_is_struck_out_or_ticked() {
        for (html, markdown) in [
            ("<p><del><b>€20</b> </del>€10<s></s></p>", "~~**€20**~~ €10"),
            ("<ul><li><input type=checkbox checked> a<li><input type=checkbox>b</ul>", "- [x] a\n- [ ] b"),
            ("<p><input type=hidden value=a>b</p>", "b"),
        ] {
            assert_eq!(page(media(false, true), html)["body"], markdown);
        }
    }

    #[test]
    fn a_field_that_is_marked_twice_is_rendered_once() {
        let mut site = site(Mixin::<Typed>::new().rich_text("body"));
        site.shaping.media = media(false, true);
        let typed =
            Typed { body: "<b>a</b>".into(), file: Asset::default(), images: Vec::new(), cover: None };
        assert_eq!(site.checked(&typed)["body"], "**a**");
        assert_eq!(site.json(&json!(typed))["body"], "**a**");
    }

    #[test]
    fn deep_html_is_an_error_and_not_a_stack_overflow() {
        let mut site = Site::default();
        site.shaping.media = media(false, true);
        assert_eq!(site.json(&RichText::from("<div>".repeat(120) + "a")), "a");
        assert!(matches!(site.text(&RichText::from("<span>".repeat(20_000))), Err(WriteError::Failed(_))));
    }
}
