//! The ways into a space for a request: to read it, and to write to it.

use std::sync::Arc;

use cairn_core::{
    Caller, Error, Result, SpaceId, directory::ToolGroup, domain::Domain, space::Space,
};
use cairn_policy::{Action, Policy, Resource};
use cairn_store::{Intent, Key, Reply, Session, SpaceTx, Store, Tx};

use super::{
    access::Access,
    reads::note_any_read,
    writing::{Derivation, Writing},
};

#[derive(Clone)]
pub(crate) struct Spaces {
    pub(super) store: Store,
    policy: Arc<Policy>,
    pub(super) derivations: &'static [&'static dyn Derivation],
}

/// One transaction that reads several spaces, one after another.
pub(crate) struct Visit<'a> {
    spaces: &'a Spaces,
    session: &'a mut Session,
}

impl Visit<'_> {
    pub async fn enter(&mut self, access: Access<'_>) -> Result<&mut SpaceTx> {
        self.spaces.enter(self.session, access).await
    }

    /// `None` if it has just gone.
    pub async fn enter_if_there(&mut self, access: Access<'_>) -> Result<Option<&mut SpaceTx>> {
        match self.enter(access).await {
            Err(Error::NotFound(_)) => Ok(None),
            entered => entered.map(Some),
        }
    }

    /// To search them as one. `None` if the caller may read none of them.
    pub async fn enter_domains(&mut self, ids: &[SpaceId]) -> Result<Option<&mut SpaceTx>> {
        let (spaces, caller) = (self.spaces, self.session.caller().clone());
        caller.require_tools(ToolGroup::Knowledge)?;
        self.session.enter_domains(ids, |domain| spaces.allows(&caller, Action::Read, domain)).await
    }

    pub fn last_entered(&mut self) -> &mut SpaceTx {
        self.session.inside()
    }
}

impl Spaces {
    pub fn new(
        store: Store,
        policy: Arc<Policy>,
        derivations: &'static [&'static dyn Derivation],
    ) -> Self {
        Self { store, policy, derivations }
    }

    /// Postgres refuses any change to the space. The events that `work` records are committed.
    pub async fn read<T>(
        &self,
        caller: &Caller,
        access: Access<'_>,
        work: impl AsyncFnOnce(&mut SpaceTx) -> Result<T>,
    ) -> Result<T> {
        self.store
            .transaction(caller, Intent::Read, async |session| {
                let tx = self.enter(session, access).await?;
                work(tx).await.inspect(|_| note_any_read(tx, access))
            })
            .await
    }

    pub async fn visit<T>(
        &self,
        caller: &Caller,
        work: impl AsyncFnOnce(&mut Visit<'_>) -> Result<T>,
    ) -> Result<T> {
        self.store
            .transaction(caller, Intent::Read, async |session| {
                work(&mut Visit { spaces: self, session }).await
            })
            .await
    }

    /// All of it is done or none, and once for each `Idempotency-Key`.
    pub async fn write<T: Reply>(
        &self,
        caller: &Caller,
        access: Access<'_>,
        work: impl AsyncFnOnce(&mut Writing<'_>) -> Result<T>,
    ) -> Result<T> {
        let key = Key::of(caller);
        self.write_in_parts(caller, access, async |space| space.once(key.as_ref(), work).await)
            .await
    }

    /// Leaves the `Idempotency-Key` to `work`, which spends it through [`Writing::once`] or [`Writing::store_once`].
    pub async fn write_in_parts<T>(
        &self,
        caller: &Caller,
        access: Access<'_>,
        work: impl AsyncFnOnce(&mut Writing<'_>) -> Result<T>,
    ) -> Result<T> {
        self.store
            .transaction(caller, Intent::Write, async |session| {
                let tx = self.enter(session, access).await?;
                Writing::run(tx, self.derivations, access.locks, work).await
            })
            .await
    }

    /// For a space that has not been entered.
    pub fn allows(&self, caller: &Caller, action: Action, space: &Space) -> Result<bool> {
        self.policy.allows(caller, action, space)
    }

    pub fn allows_here(&self, tx: &SpaceTx, action: Action) -> Result<bool> {
        self.allows(tx.caller(), action, tx.policy_facts())
    }

    pub fn require_here(&self, tx: &SpaceTx, action: Action) -> Result<()> {
        self.policy.require(tx.caller(), action, Resource::Space(tx.policy_facts()))
    }

    /// For a caller who should be told why, before any space is looked for.
    pub fn require_of_organization(&self, caller: &Caller, action: Action) -> Result<()> {
        self.policy.require(caller, action, Resource::Organization)
    }

    pub fn decide(
        &self,
        caller: &Caller,
        action: Action,
        space: &Space,
    ) -> Result<cairn_policy::Decision> {
        self.policy.decide(caller, action, Resource::Space(space))
    }

    /// The spaces in which the transaction's caller may do this.
    pub async fn allowing(&self, tx: &mut Tx, action: Action) -> Result<Vec<SpaceId>> {
        let (caller, mut allowed) = (tx.caller().clone(), Vec::new());
        for space in tx.spaces(caller.require_member()?).await? {
            allowed.extend(self.allows(&caller, action, &space)?.then_some(space.id));
        }
        Ok(allowed)
    }

    /// None for an agent whose knowledge tools are switched off.
    pub async fn readable_domains(&self, tx: &mut Tx) -> Result<Vec<Domain>> {
        let (caller, mut readable) = (tx.caller().clone(), Vec::new());
        if caller.require_tools(ToolGroup::Knowledge).is_ok() {
            for facts in tx.domains(caller.require_member()?, None).await? {
                readable.extend(
                    self.allows(&caller, Action::Read, &facts.space)?.then_some(facts.domain),
                );
            }
        }
        Ok(readable)
    }

    async fn enter<'s>(
        &self,
        session: &'s mut Session,
        access: Access<'_>,
    ) -> Result<&'s mut SpaceTx> {
        session.caller().require_tools(access.tools)?;
        if access.at.is_domain() {
            session.caller().require_tools(ToolGroup::Knowledge)?;
        }
        let tx = session.enter(access.at).await?.ok_or_else(|| access.at.not_found())?;
        access.action.map_or(Ok(()), |action| self.require_here(tx, action))?;
        Ok(tx)
    }
}
