use cairn_core::{EventId, Result, audit::NewEvent};

use crate::Tx;

impl Tx {
    /// Appends an event in the caller's name. It commits with the change that it describes.
    pub async fn record(&mut self, event: NewEvent) -> Result<()> {
        self.query(
            "INSERT INTO events (org_id, id, action, actor, member_id, agent_id, credential_id,
                                 space_id, target_id, request_id, detail)
             VALUES ($1, $2, $3, caller_actor(), caller_member(), caller_agent(), $4, $5, $6, $7, $8)",
        )
        .bind(EventId::generate())
        .bind(event.action)
        .bind(self.caller.acting().and_then(|acting| acting.credential))
        .bind(event.space)
        .bind(event.target)
        .bind(self.caller.request_id.clone())
        .bind(event.detail)
        .execute(self.connection())
        .await?;
        Ok(())
    }
}
