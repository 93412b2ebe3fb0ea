//! Decides under which revision a request is served.

use super::{Capabilities, Revision};
use crate::envelope::RpcError;
use crate::json::{Json, clip};

const REVISION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

/// What both sides hold true for one request.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub(crate) revision: Revision,
    pub(crate) capabilities: Capabilities,
}

impl Terms {
    /// The tasks of 2025-11-25 were an experiment with another shape, so only the extension is served.
    pub(crate) fn has_tasks(self) -> bool {
        !self.revision.has_handshake() && self.capabilities.has(Capabilities::TASKS)
    }
}

/// The revision comes from `_meta` or the transport, else from the session, else it is 2025-03-26.
pub(crate) fn agree(
    meta: &Json<'_>,
    told: Option<&str>,
    session: Option<Terms>,
    supported: &[Revision],
) -> Result<Terms, RpcError> {
    let no_revision = || RpcError::invalid_meta(REVISION_KEY, "a string");
    let stated = meta.get(REVISION_KEY).map(|name| name.as_str().ok_or_else(no_revision)).transpose()?;
    if let (Some(stated), Some(told)) = (stated, told)
        && stated != told
    {
        let (stated, told) = (clip(stated), clip(told));
        return Err(RpcError::header_mismatch(format_args!(
            "the revision is {told}, but {stated} in `_meta`"
        )));
    }
    let only_stateless = || !supported.iter().any(|revision| revision.has_handshake());
    if stated.or(told).is_none()
        && session.is_none()
        && (meta.get(CAPABILITIES_KEY).is_some() || only_stateless())
    {
        return Err(no_revision());
    }
    let assumed = session.map_or(Revision::V2025_03_26, |session| session.revision);
    let name = stated.or(told).unwrap_or(assumed.as_str());
    let revision = Revision::parse(name).filter(|revision| supported.contains(revision));
    let revision = revision.ok_or_else(|| RpcError::unsupported_revision(name, supported))?;
    if revision.has_handshake() {
        return Ok(Terms {
            revision,
            capabilities: session.map(|session| session.capabilities).unwrap_or_default(),
        });
    }
    stated.ok_or_else(no_revision)?;
    let declared = meta.get(CAPABILITIES_KEY).filter(|declared| declared.is_object());
    let declared = declared.ok_or_else(|| RpcError::invalid_meta(CAPABILITIES_KEY, "an object"))?;
    Ok(Terms { revision, capabilities: Capabilities::read(declared, revision) })
}

/// Whether an `initialize` is meant: one whose `_meta` names a later revision is just an unknown method.
pub(crate) fn may_shake_hands(meta: &Json<'_>) -> bool {
    meta.get(REVISION_KEY)
        .and_then(Json::as_str)
        .and_then(Revision::parse)
        .is_none_or(Revision::has_handshake)
}

/// The terms of an `initialize`: the revision that it offers, else our newest that has a handshake.
pub(crate) fn shake_hands(params: &Json<'_>, supported: &[Revision]) -> Result<Terms, RpcError> {
    let offered = params.get("protocolVersion").and_then(Json::as_str).unwrap_or_default();
    let mut possible = supported.iter().copied().filter(|revision| revision.has_handshake());
    let chosen = possible.clone().find(|revision| revision.as_str() == offered).or_else(|| possible.next());
    let revision = chosen.ok_or_else(|| RpcError::unsupported_revision(offered, supported))?;
    let capabilities = params.get("capabilities").map(|declared| Capabilities::read(declared, revision));
    Ok(Terms { revision, capabilities: capabilities.unwrap_or_default() })
}
