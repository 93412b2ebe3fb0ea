//! A request whose terms are agreed.

use std::sync::Arc;

use super::{Settings, Shared};
use crate::arguments::Signature;
use crate::envelope::{Mirror, Mirrored, Params, RequestId, ResultWriter, RpcError};
use crate::json::Json;
use crate::method::Sender;
use crate::revision::Terms;

pub(super) struct Request<'a> {
    pub(super) sender: &'a Arc<Sender>,
    pub(super) id: &'a RequestId,
    pub(super) method: &'a str,
    pub(super) params: Params<'a>,
    pub(super) terms: Terms,
    /// Only where the revision has mirrored headers.
    pub(super) mirror: Option<&'a dyn Mirror>,
}

impl<'a> Request<'a> {
    pub(super) fn server(&self) -> &'a Shared {
        &self.sender.server.0
    }

    pub(super) fn settings(&self) -> &'a Settings {
        &self.server().settings
    }

    /// Starts the reply, with room for about `size` bytes.
    pub(super) fn result(&self, size: usize) -> ResultWriter<'a> {
        ResultWriter::new(self.id, self.terms.revision, self.settings(), size)
    }

    pub(super) fn not_found(&self) -> RpcError {
        RpcError::method_not_found(self.method, self.terms.revision)
    }

    pub(super) fn verify(&self, part: Mirrored<'_>, value: Option<&str>) -> Result<(), RpcError> {
        self.mirror.map_or(Ok(()), |mirror| mirror.verify(part, value)).map_err(RpcError::header_mismatch)
    }

    /// Compares the arguments as they were sent, before any repair, with their headers.
    pub(super) fn verify_arguments(
        &self,
        signature: &Signature,
        arguments: &Json<'_>,
    ) -> Result<(), RpcError> {
        for (path, header) in &signature.mirrored {
            let value = path.iter().try_fold(arguments, |value, key| value.get(key));
            let numeric = matches!(value, Some(Json::Integer(_) | Json::Float(..)));
            let text = value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            self.verify(Mirrored::Argument { header, numeric }, text.as_deref())?;
        }
        Ok(())
    }
}
