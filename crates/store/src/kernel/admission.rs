//! Shares out the connections, so that no member or organization can hold them all.

use cairn_core::{
    Actor, Caller, OrgId, Result,
    turns::{Turn, Turns},
};
use uuid::Uuid;

/// Those who are not yet known count as one member of their organization.
type Asker = (OrgId, Option<Uuid>);

pub(super) struct Admission {
    readers: Turns<Asker>,
    writers: Turns<Asker>,
    organizations: Turns<OrgId>,
}

impl Admission {
    pub fn new(connections: usize) -> Self {
        Self {
            readers: Turns::new("this member", (connections / 4).max(2)),
            // A space's writers take turns anyway, so more would only hold connections to wait in.
            writers: Turns::new("this member", (connections / 8).max(2)),
            organizations: Turns::new("this organization", connections * 3 / 4),
        }
    }

    /// The member waits first, so that their queue takes no place from their colleagues.
    pub async fn admit(&self, caller: &Caller, writes: bool) -> Result<(Option<Turn>, Turn)> {
        let queues = if writes { &self.writers } else { &self.readers };
        let own = match caller.lease.is_some() || matches!(caller.actor, Actor::System) {
            true => None,
            false => Some(queues.wait((caller.org, caller.asker())).await?),
        };
        Ok((own, self.organizations.wait(caller.org).await?))
    }
}
