//! The way into a space for Cairn itself.

use cairn_core::{Acting, Actor, Caller, Error, Lease, MemberId, OrgId, Result, SpaceId};
use cairn_store::{Intent, SpaceTx, Tx};

use super::{spaces::Spaces, writing::Writing};

/// What a space that has been erased meanwhile is called in the error.
pub(super) const GONE: &str = "space";

pub(crate) struct Background {
    spaces: Spaces,
    caller: Caller,
    space: SpaceId,
}

impl Spaces {
    pub fn background(&self, org: OrgId, space: SpaceId) -> Background {
        Background { spaces: self.clone(), caller: Caller::cairn(org), space }
    }

    /// Takes one member's spaces, or with `None` all of an organization's, from everyone. It is one
    /// transaction with `work`, which may erase personal data. Returns the spaces, which jobs will empty.
    pub async fn abandon_all(
        &self,
        org: OrgId,
        member: Option<MemberId>,
        work: impl AsyncFnOnce(&mut Tx) -> Result<()>,
    ) -> Result<Vec<SpaceId>> {
        self.store
            .transaction(&Caller::cairn(org), Intent::Write, async |session| {
                session.allow_erasure().await?;
                let ids = session.space_ids(member).await?;
                for &id in &ids {
                    if let Some(tx) = session.enter_any(id).await? {
                        tx.lock().await?;
                        tx.abandon().await?;
                    }
                }
                if member.is_none() {
                    session.abandon_subjects().await?;
                }
                work(session).await.map(|()| ids)
            })
            .await
    }
}

impl Background {
    pub(super) fn under(mut self, lease: Lease) -> Self {
        self.caller.lease = Some(lease);
        self
    }

    pub fn org(&self) -> OrgId {
        self.caller.org
    }

    pub fn space(&self) -> SpaceId {
        self.space
    }

    /// For steps that are taken in a member's name, within the same job.
    pub fn as_member(&self, acting: Acting) -> Caller {
        Caller { actor: Actor::Member(acting), ..self.caller.clone() }
    }

    pub async fn read<T>(&self, work: impl AsyncFnOnce(&mut SpaceTx) -> Result<T>) -> Result<T> {
        self.enter(Intent::Read, work).await
    }

    pub async fn write<T>(
        &self,
        work: impl AsyncFnOnce(&mut Writing<'_>) -> Result<T>,
    ) -> Result<T> {
        self.enter(Intent::Write, async |tx| {
            Writing::run(tx, self.spaces.derivations, true, work).await
        })
        .await
    }

    /// Does nothing while another is writing.
    pub async fn write_unless_busy(
        &self,
        work: impl AsyncFnOnce(&mut Writing<'_>) -> Result<()>,
    ) -> Result<()> {
        self.enter(Intent::Write, async |tx| match tx.reserve_lock().await? {
            true => Writing::run(tx, self.spaces.derivations, true, work).await,
            false => Ok(()),
        })
        .await
    }

    /// For what is kept beside the memories, such as vectors, and need not wait for their writers.
    pub async fn write_beside<T>(
        &self,
        work: impl AsyncFnOnce(&mut SpaceTx) -> Result<T>,
    ) -> Result<T> {
        self.enter(Intent::Write, work).await
    }

    async fn enter<T>(
        &self,
        intent: Intent,
        work: impl AsyncFnOnce(&mut SpaceTx) -> Result<T>,
    ) -> Result<T> {
        let inside = self.spaces.store.transaction(&self.caller, intent, async |session| {
            work(session.enter_any(self.space).await?.ok_or(Error::NotFound(GONE))?).await
        });
        match inside.await {
            Err(Error::NotFound(SpaceTx::JUST_GONE)) => Err(Error::NotFound(GONE)),
            outcome => outcome,
        }
    }
}
