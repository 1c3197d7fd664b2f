//! Receives a request's body, within its limit and in its sender's turn.

use axum::{body::HttpBody, extract::Request};
use cairn_core::{Error, Result, limits};
use futures::StreamExt;
use tokio::time::timeout;

use crate::{idempotency, load};

/// Above this, a member sends one body at a time, and it is parsed where it holds up no other request.
const LARGE_BYTES: usize = 64 << 10;

pub async fn read(request: Request, limit: usize) -> Result<Vec<u8>> {
    let most = request.body().size_hint().upper();
    receive(request, limit, most.is_none_or(|most| most > LARGE_BYTES as u64)).await
}

/// A file of any size may unpack to much work.
pub async fn read_file(request: Request) -> Result<Vec<u8>> {
    receive(request, limits::FILE_BYTES, true).await
}

pub async fn work_on<T: Send + 'static>(
    bytes: Vec<u8>,
    work: impl FnOnce(Vec<u8>) -> Result<T> + Send + 'static,
) -> Result<T> {
    if bytes.len() <= LARGE_BYTES {
        return work(bytes);
    }
    tokio::task::spawn_blocking(|| work(bytes)).await.map_err(Error::internal)?
}

async fn receive(request: Request, limit: usize, is_costly: bool) -> Result<Vec<u8>> {
    let too_large = || Error::TooLarge { field: "body".into(), limit };
    let declared = request
        .body()
        .size_hint()
        .upper()
        .map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
    // A client that is still sending may miss an early answer, so a small excess is read first.
    if declared.is_some_and(|bytes| bytes > limit * 4) {
        return Err(too_large());
    }
    if is_costly {
        load::take_turn_to_send(declared.unwrap_or(limit).min(limit)).await?;
    }
    let key = idempotency::of(request.extensions());
    load::receiving(async |patience| {
        let may_fit = declared.is_none_or(|bytes| bytes <= limit);
        let (mut bytes, mut received) =
            (Vec::with_capacity(declared.filter(|_| may_fit).unwrap_or(0)), 0);
        let mut chunks = request.into_body().into_data_stream();
        while received <= limit * 4
            && let Some(chunk) =
                timeout(patience, chunks.next()).await.map_err(|_| Error::SlowClient)?
        {
            let chunk = chunk.map_err(|_| Error::Malformed("the body was cut off".into()))?;
            received += chunk.len();
            if may_fit && received <= limit {
                // Small requests go on being served while large ones are shed.
                if received > limits::SIGN_IN_BODY_BYTES {
                    load::hold_bytes(chunk.len())?;
                }
                key.iter().for_each(|key| key.cover(&chunk));
                bytes.extend_from_slice(&chunk);
            }
        }
        if received > limit { Err(too_large()) } else { Ok(bytes) }
    })
    .await
}
