//! What the lists have in common.

use std::borrow::Cow;

use crate::envelope::{Reply, RpcError};
use crate::gate::View;
use crate::method::Kind;
use crate::server::request::Request;

pub(super) fn invalid_cursor() -> RpcError {
    RpcError::invalid_params("Invalid cursor: list again from the start")
}

impl<'a> Request<'a> {
    pub(super) fn cursor(&mut self) -> Result<Option<Cow<'a, str>>, RpcError> {
        Ok(self.params.optional_text("cursor")?.filter(|cursor| !cursor.is_empty()))
    }

    /// Older clients ask for lists that they were not offered and take an error badly, so theirs is empty.
    pub(super) fn ensure_offered(&self, view: &View<'_>, kind: Kind) -> Result<(), RpcError> {
        let always = self.terms.revision.has_handshake() || self.sender.settings().change_notifications;
        if always || view.offered(kind).next().is_some() { Ok(()) } else { Err(self.not_found()) }
    }

    /// One page of `all`, and the cursor of the next. A cursor counts only what this caller sees.
    pub(super) fn page<T>(
        &self,
        cursor: Option<&str>,
        all: impl Iterator<Item = T>,
    ) -> Result<(Vec<T>, Option<String>), RpcError> {
        let size = self.sender.settings().page_size;
        let start: usize =
            cursor.map_or(Some(0), |cursor| size.and(cursor.parse().ok())).ok_or_else(invalid_cursor)?;
        let mut rest = all.skip(start);
        let page: Vec<_> = rest.by_ref().take(size.unwrap_or(usize::MAX)).collect();
        let next = rest.next().map(|_| (start + page.len()).to_string());
        Ok((page, next))
    }

    pub(super) fn list(
        &self,
        field: &'static str,
        (listings, next): (Vec<impl AsRef<str>>, Option<String>),
    ) -> Reply {
        let mut result = self.result(listings.iter().map(|listing| listing.as_ref().len() + 1).sum());
        result.list(field, &listings, |out, listing| out.extend_from_slice(listing.as_ref().as_bytes()));
        if let Some(next) = next {
            result.text("nextCursor", &next);
        }
        result.cache_hints(self.sender.settings().list_freshness);
        result.finish()
    }
}
