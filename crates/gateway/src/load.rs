//! Shares out this server's room. A member who asks for more than their share waits, and what the
//! server has no room for at all is shed, so that its memory stays bounded.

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
use cairn_core::{
    Caller, Error, OrgId, Result, limits,
    turns::{Turn, Turns},
};
use sha2::{Digest, Sha256};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use uuid::Uuid;

use crate::problem::ApiError;

type Member = (OrgId, Option<Uuid>);

pub struct Capacity {
    requests: Arc<Semaphore>,
    body_bytes: Arc<Semaphore>,
    client_timeout: Duration,
    /// By the hash of the credential, since nothing else is known yet.
    authenticating: Turns<[u8; 32]>,
    members: Turns<Member>,
    organizations: Turns<OrgId>,
    /// Reading and analysing a large body keeps a core busy.
    large_bodies: Turns<Member>,
    organizations_bytes: Turns<OrgId>,
}

/// What one request holds of the capacity, until it is answered.
struct Share {
    of: Arc<Capacity>,
    member: Cell<Option<Member>>,
    turns: RefCell<Vec<Turn>>,
    /// One of the server's, and once the caller is known one of their organization's.
    slots: RefCell<Vec<Turn>>,
    bytes: RefCell<Option<OwnedSemaphorePermit>>,
    body_read: Cell<bool>,
}

tokio::task_local! {
    static SHARE: Share;
}

impl Capacity {
    pub fn new(requests: u16, client_timeout: Duration) -> Arc<Self> {
        let requests = usize::from(requests);
        Arc::new(Self {
            requests: Semaphore::new(requests).into(),
            body_bytes: Semaphore::new(limits::BODY_BYTES_AT_ONCE).into(),
            client_timeout,
            authenticating: Turns::new("this credential", 2),
            members: Turns::new("this member", (requests / 8).max(2)),
            organizations: Turns::new("this organization", (requests * 3 / 4).max(2)),
            large_bodies: Turns::new("this member", 1),
            organizations_bytes: Turns::new(
                "this organization",
                limits::BODY_BYTES_AT_ONCE * 3 / 4,
            ),
        })
    }
}

pub async fn admit(
    State(capacity): State<Arc<Capacity>>,
    request: Request,
    next: Next,
) -> Response {
    // A busy server is alive, and must still be able to say how busy.
    if matches!(request.uri().path(), "/healthz" | "/readyz" | "/metrics") {
        return next.run(request).await;
    }
    let has_body = !request.body().is_end_stream();
    let (mut response, body_read) = match take(&capacity.requests, 1) {
        Ok(slot) => {
            let share = Share {
                of: capacity,
                member: Cell::default(),
                turns: RefCell::default(),
                slots: vec![slot].into(),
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

/// Finds out who is asking, and waits for their turn. It lasts until the request is answered.
pub async fn take_turn<T>(
    credential: &str,
    authenticate: impl Future<Output = Result<T>>,
    caller_of: fn(&T) -> &Caller,
) -> Result<T> {
    let capacity = SHARE.with(|share| share.of.clone());
    let turn =
        without_slots(capacity.authenticating.wait(Sha256::digest(credential).into())).await?;
    let known = authenticate.await?;
    drop(turn);
    let member = (caller_of(&known).org, caller_of(&known).asker());
    SHARE.with(|share| share.member.set(Some(member)));
    hold(capacity.members.wait(member)).await?;
    Ok(known)
}

/// Waits until the caller may send a body of this size that is costly to read.
pub async fn take_turn_to_send(bytes: usize) -> Result<()> {
    let (capacity, member) = SHARE.with(|share| (share.of.clone(), share.member.get()));
    let Some(member @ (org, _)) = member else { return Ok(()) };
    hold(capacity.large_bodies.wait(member)).await?;
    hold(capacity.organizations_bytes.wait_for(org, bytes)).await
}

/// Reads a body, with the time for which a client may be silent.
pub async fn receiving<T>(read: impl AsyncFnOnce(Duration) -> Result<T>) -> Result<T> {
    without_slots(async {
        let body = read(SHARE.with(|share| share.of.client_timeout)).await?;
        SHARE.with(|share| share.body_read.set(true));
        Ok(body)
    })
    .await
}

async fn hold(turn: impl Future<Output = Result<Turn>>) -> Result<()> {
    let turn = without_slots(turn).await?;
    SHARE.with(|share| share.turns.borrow_mut().push(turn));
    Ok(())
}

/// A request gives up its slots while it waits, so that neither a queue nor slow clients keep others out.
async fn without_slots<T>(wait: impl Future<Output = Result<T>>) -> Result<T> {
    SHARE.with(|share| share.slots.take());
    let outcome = wait.await?;
    let (capacity, member) = SHARE.with(|share| (share.of.clone(), share.member.get()));
    let mut slots = Vec::new();
    if let Some((org, _)) = member {
        slots.push(capacity.organizations.wait(org).await?);
    }
    slots.push(take(&capacity.requests, 1)?);
    SHARE.with(|share| share.slots.replace(slots));
    Ok(outcome)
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
