//! A server's settings for its results.

#[cfg(feature = "html")]
use super::LinkResolver;
use super::media::Media;
use super::shape::{Draft, Rules};
use super::{Mapper, Mixin};
use crate::ServerBuilder;

#[derive(Default)]
pub(crate) struct Shaping {
    drafts: Vec<Draft>,
    pub(super) rules: Rules,
    pub(super) media: Media,
    pub(super) mapper: Option<Box<dyn Mapper>>,
}

impl Shaping {
    /// Whether a JSON result could be shaped differently for different callers.
    pub(crate) fn may_vary(&self) -> bool {
        !self.rules.is_empty() || self.mapper.is_some()
    }

    /// Compiles the mixins, and names each one that cannot be upheld.
    pub(crate) fn prepare(&mut self, public_url: Option<&str>) -> Vec<String> {
        self.media.site = public_url.and_then(|url| url.parse().ok());
        Rules::compile(std::mem::take(&mut self.drafts))
            .map(|rules| self.rules = rules)
            .err()
            .unwrap_or_default()
    }
}

impl ServerBuilder {
    /// Changes how a type goes out in every result. Several mixins on one type all apply.
    pub fn mixin<T: ?Sized>(mut self, mixin: Mixin<T>) -> Self {
        self.settings.shaping.drafts.push(mixin.into_draft());
        self
    }

    /// Passes every JSON result through `mapper`, after the mixins.
    pub fn mapper(mut self, mapper: impl Mapper) -> Self {
        self.settings.shaping.mapper = Some(Box::new(mapper));
        self
    }

    /// Rewrites the links in rich text and those of assets, and lists the variants of images.
    /// It needs the feature `html`.
    #[cfg(feature = "html")]
    pub fn link_resolver(mut self, resolver: impl LinkResolver) -> Self {
        self.settings.shaping.media.html.resolver = Some(Box::new(resolver));
        self
    }

    /// Sends rich text as Markdown, which costs a model fewer tokens than HTML. It needs the feature `html`.
    #[cfg(feature = "html")]
    pub fn rich_text_as_markdown(mut self) -> Self {
        self.settings.shaping.media.html.markdown = true;
        self
    }
}
