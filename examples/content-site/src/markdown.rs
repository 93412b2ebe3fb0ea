//! What the site takes from Markdown: a title, text to index, and HTML that is safe to serve.

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, html};

use crate::links;

fn parse(markdown: &str) -> Parser<'_> {
    let extensions = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    Parser::new_ext(markdown, extensions)
}

/// The words of the first top-level heading, without the badges and tags that often decorate it.
pub(crate) fn title(markdown: &str) -> Option<String> {
    let mut in_image = false;
    let heading = parse(markdown)
        .skip_while(|event| !matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H1, .. })))
        .take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))))
        .filter(|event| {
            match event {
                Event::Start(Tag::Image { .. }) => in_image = true,
                Event::End(TagEnd::Image) => in_image = false,
                _ => {}
            }
            !in_image && !matches!(event, Event::InlineHtml(_))
        });
    Some(text_of(heading)).filter(|title| !title.trim().is_empty())
}

/// The text that a reader sees, without markup or link targets.
pub(crate) fn plain_text(markdown: &str) -> String {
    text_of(parse(markdown))
}

fn text_of<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut plain = String::new();
    for event in events {
        match event {
            // Markdown takes the `<T>` of `RefCell<T>` for HTML.
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                plain.push_str(&text);
            }
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => {}
            _ => plain.push(' '),
        }
    }
    plain
}

/// HTML in which the author's own tags are shown as text, and no link runs a script.
/// `target` gives what each of the other links becomes.
pub(crate) fn to_html(markdown: &str, target: impl Fn(&str) -> String) -> String {
    let events = parse(markdown).map(|mut event| {
        // The target of `<name@example.com>` has no `mailto:` yet, and is no path.
        if let Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) =
            &mut event
            && *link_type != LinkType::Email
        {
            *dest_url = if is_safe(dest_url) { target(dest_url).into() } else { "".into() };
        }
        match event {
            Event::Start(Tag::HtmlBlock) => Event::Html("<pre><code>".into()),
            Event::End(TagEnd::HtmlBlock) => Event::Html("</code></pre>".into()),
            Event::Html(tags) | Event::InlineHtml(tags) => Event::Text(tags),
            event => event,
        }
    });
    let mut page = String::new();
    html::push_html(&mut page, events);
    page
}

fn is_safe(url: &str) -> bool {
    links::scheme(url)
        .is_none_or(|scheme| ["http", "https", "mailto"].iter().any(|safe| scheme.eq_ignore_ascii_case(safe)))
}
