//! A request whose terms are agreed.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::Sender;
use super::observe::{Observation, Verdict};
use crate::arguments::Signature;
use crate::envelope::{Mirror, Mirrored, Params, Reply, RequestId, ResultWriter, RpcError};
use crate::json::Json;
use crate::revision::Terms;

/// It travels in a box, as does its responder, since each `async fn` on the way would hold a copy.
pub(super) struct Request<'a> {
    pub(super) responder: Box<Responder>,
    pub(super) method: &'a str,
    pub(super) params: Params<'a>,
    /// Only where the revision has mirrored headers.
    pub(super) mirror: Option<&'a dyn Mirror>,
    /// Whether the reply may be a stream.
    pub(super) streams: bool,
    /// The length of the body that it came in.
    pub(super) size: usize,
    /// What its `params` have allocated. One request may run many methods, so it is counted once.
    pub(super) footprint: OnceLock<usize>,
}

/// All that is needed to answer a request. It borrows nothing, so it can go with a stream.
pub(super) struct Responder {
    pub(super) sender: Arc<Sender>,
    pub(super) id: RequestId,
    pub(super) terms: Terms,
    /// As JSON.
    pub(super) audit_id: Option<String>,
    pub(super) observation: Observation,
}

impl Responder {
    /// Starts a result, with room for about `size` bytes.
    pub(super) fn result(&self, size: usize) -> ResultWriter<'_> {
        self.observation.end(Verdict::Result);
        let mut result =
            ResultWriter::new(&self.id, self.terms.revision, &self.sender.settings().server_info, size);
        result.meta = self.audit_id.as_deref().map(|id| ("inlay/auditId", id));
        result
    }

    pub(super) fn empty(&self) -> Reply {
        self.result(0).finish()
    }

    pub(super) fn error(&self, error: impl Into<RpcError>) -> Reply {
        let error = error.into();
        self.observation.end(Verdict::Error(error.code()));
        Reply::error(Some(&self.id), &error)
    }
}

impl std::ops::Deref for Request<'_> {
    type Target = Responder;

    fn deref(&self) -> &Responder {
        &self.responder
    }
}

impl<'a> Request<'a> {
    /// The name or URI that the request is for, which a header must repeat.
    pub(super) fn named(&mut self, key: &str) -> Result<Cow<'a, str>, RpcError> {
        let name = self.params.text(key)?;
        self.verify(Mirrored::Name, Some(&name))?;
        Ok(name)
    }

    pub(super) fn arguments(&mut self) -> Result<Json<'a>, RpcError> {
        self.params.arguments(self.responder.sender.settings().limits.depth)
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
            let value = path.iter().try_fold(arguments, |value, key| value.get(key).ok_or(value));
            // Repair would unwrap it, and so give the method a value that no proxy has seen.
            if value.is_err_and(|outer| outer.as_str().is_some_and(|text| text.contains('{'))) {
                return Err(RpcError::header_mismatch(format_args!(
                    "the value for {header} is inside a string"
                )));
            }
            let value = value.ok();
            let numeric = matches!(value, Some(Json::Integer(_) | Json::Float(..)));
            let text = value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            self.verify(Mirrored::Argument { header, numeric }, text.as_deref())?;
        }
        Ok(())
    }
}
