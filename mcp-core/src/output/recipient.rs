//! Whom a result is for.

use http::Extensions;

use crate::CallerContext;

/// The request that a result answers, for a [`Mapper`](crate::shape::Mapper) or a link resolver.
#[derive(Clone, Copy, Debug)]
pub struct Recipient<'a> {
    pub(super) caller: &'a CallerContext,
    pub(super) extensions: &'a Extensions,
}

impl<'a> Recipient<'a> {
    /// Who is calling.
    pub fn caller(self) -> &'a CallerContext {
        self.caller
    }

    /// A value that the host put in the request's extensions, such as its channel or tenant.
    pub fn extension<T: Send + Sync + 'static>(self) -> Option<&'a T> {
        self.extensions.get()
    }
}
