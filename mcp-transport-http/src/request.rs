//! Reads a request's body, within the limit.

use std::future::poll_fn;
use std::pin::pin;

use bytes::{Buf, BufMut, Bytes};
use http::StatusCode;
use http_body::Body;
use mcp_core::transport::Reply;

/// Stops at the first chunk past `limit`, or before any if the declared length is past it.
pub(crate) async fn read<B: Body>(body: B, limit: usize) -> Result<Bytes, Reply> {
    let declared = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if declared > limit {
        return Err(Reply::too_large(limit));
    }
    let mut body = pin!(body);
    let mut whole = Vec::new();
    while let Some(frame) = poll_fn(|cx| body.as_mut().poll_frame(cx)).await {
        let frame =
            frame.map_err(|_| Reply::refusal(StatusCode::BAD_REQUEST, "The request's body broke off"))?;
        let Ok(mut chunk) = frame.into_data() else { continue };
        if chunk.remaining() > limit - whole.len() {
            return Err(Reply::too_large(limit));
        }
        if whole.is_empty() {
            // Most bodies come in one chunk, which need not be copied.
            if body.is_end_stream() {
                return Ok(chunk.copy_to_bytes(chunk.remaining()));
            }
            // A declared length is only a claim, so it is believed just this far.
            whole.reserve(declared.min(256 << 10));
        }
        whole.put(chunk);
    }
    Ok(whole.into())
}
