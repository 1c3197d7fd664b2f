//! Sheds what this server has no room for, so that its memory stays bounded.

use std::{
    cell::{Cell, RefCell},
    sync::Arc,
    time::Duration,
};

use axum::{
    body::HttpBody,
    extract::{Request, State},
    http::{HeaderValue, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use cairn_core::{Error, Result, limits};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::problem::ApiError;

#[derive(Clone)]
pub struct Capacity {
    requests: Arc<Semaphore>,
    body_bytes: Arc<Semaphore>,
    client_timeout: Duration,
}

/// What one request holds of the capacity, until it is answered.
struct Share {
    of: Capacity,
    slot: RefCell<Option<OwnedSemaphorePermit>>,
    bytes: RefCell<Option<OwnedSemaphorePermit>>,
    body_read: Cell<bool>,
}

tokio::task_local! {
    static SHARE: Share;
}

impl Capacity {
    pub fn new(requests: u16, client_timeout: Duration) -> Self {
        Self {
            requests: Semaphore::new(requests.into()).into(),
            body_bytes: Semaphore::new(limits::BODY_BYTES_AT_ONCE).into(),
            client_timeout,
        }
    }
}

pub async fn admit(State(capacity): State<Capacity>, request: Request, next: Next) -> Response {
    // A busy server is alive, and must still be able to say how busy.
    if matches!(request.uri().path(), "/healthz" | "/readyz" | "/metrics") {
        return next.run(request).await;
    }
    let has_body = !request.body().is_end_stream();
    let (mut response, body_read) = match take(&capacity.requests, 1) {
        Ok(slot) => {
            let share = Share {
                of: capacity,
                slot: Some(slot).into(),
                bytes: RefCell::default(),
                body_read: Cell::default(),
            };
            let answer =
                async { (next.run(request).await, SHARE.with(|share| share.body_read.get())) };
            SHARE.scope(share, answer).await
        }
        Err(error) => (ApiError(error).into_response(), false),
    };
    // An unread body ends the connection. A client that is not told sends its next request there.
    if has_body && !body_read {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// Reads a body. The request gives up its slot meanwhile, so that slow clients keep nobody out.
pub async fn receiving<T>(read: impl AsyncFnOnce(Duration) -> Result<T>) -> Result<T> {
    let body = read(SHARE.with(|share| {
        share.slot.take();
        share.of.client_timeout
    }))
    .await?;
    SHARE.with(|share| {
        share.body_read.set(true);
        share.slot.replace(Some(take(&share.of.requests, 1)?));
        Ok(body)
    })
}

/// Accounts for a part of a body that is kept in memory.
pub fn hold_bytes(count: usize) -> Result<()> {
    SHARE.with(|share| {
        let mut all = take(&share.of.body_bytes, count)?;
        if let Some(earlier) = share.bytes.take() {
            all.merge(earlier);
        }
        share.bytes.replace(Some(all));
        Ok(())
    })
}

fn take(from: &Arc<Semaphore>, count: usize) -> Result<OwnedSemaphorePermit> {
    let taken =
        u32::try_from(count).ok().and_then(|count| from.clone().try_acquire_many_owned(count).ok());
    taken.ok_or_else(|| Error::Unavailable("this server is overloaded; try again shortly".into()))
}
