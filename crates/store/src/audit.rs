use std::sync::PoisonError;

use cairn_core::{
    EventId, OrgId, Result,
    audit::{Checkpoint, Event, EventFilter, NewEvent},
};
use sqlx::types::Json;

use crate::{Store, Tx, tx::QueryAs};

macro_rules! select_events {
    () => {
        "SELECT id, occurred_at, action, actor, member_id, agent_id, credential_id, space_id, target_id,
                request_id, detail, receipt, position, encode(mac, 'hex') AS mac
         FROM events WHERE org_id = $1"
    };
}

/// Takes `$2` to `$8`.
macro_rules! passes_filter {
    () => {
        " AND ($2::text IS NULL OR starts_with(action, $2)) AND ($3::uuid IS NULL OR member_id = $3)
          AND ($4::uuid IS NULL OR agent_id = $4) AND ($5::uuid IS NULL OR space_id = $5)
          AND ($6::uuid IS NULL OR target_id = $6) AND ($7::timestamptz IS NULL OR occurred_at >= $7)
          AND ($8::timestamptz IS NULL OR occurred_at < $8)"
    };
}

fn bind_filter<'q>(query: QueryAs<'q, Event>, filter: &'q EventFilter) -> QueryAs<'q, Event> {
    let query =
        query.bind(&filter.action).bind(filter.member).bind(filter.agent).bind(filter.space);
    query.bind(filter.target).bind(filter.since).bind(filter.until)
}

impl Store {
    /// The organizations in which this process has recorded events since it last asked.
    pub fn take_orgs_with_new_events(&self) -> Vec<OrgId> {
        self.orgs_with_new_events.lock().unwrap_or_else(PoisonError::into_inner).drain().collect()
    }
}

impl Tx {
    /// Appends an event in the caller's name. It commits with the change that it describes.
    pub async fn record(&mut self, event: NewEvent) -> Result<()> {
        self.query(
            "INSERT INTO events (org_id, id, action, actor, member_id, agent_id, credential_id,
                                 space_id, target_id, request_id, detail, receipt)
             VALUES ($1, $2, $3, caller_actor(), caller_member(), caller_agent(), $4, $5, $6, $7, $8, $9)",
        )
        .bind(EventId::generate())
        .bind(event.action)
        .bind(self.caller.credential())
        .bind(event.space)
        .bind(event.target)
        .bind(self.caller.request_id.clone())
        .bind(event.detail)
        .bind(event.receipt)
        .execute(self.connection())
        .await?;
        self.recorded = true;
        Ok(())
    }

    /// Newest first.
    pub async fn events(
        &mut self,
        filter: &EventFilter,
        before: Option<EventId>,
        limit: u32,
    ) -> Result<Vec<Event>> {
        let page = self.query_as(concat!(
            select_events!(),
            passes_filter!(),
            " AND id < $9 ORDER BY id DESC LIMIT $10"
        ));
        let page = bind_filter(page, filter)
            .bind(before.map_or(uuid::Uuid::max(), |id| id.0))
            .bind(i64::from(limit));
        Ok(page.fetch_all(self.connection()).await?)
    }

    /// In the chain's order.
    pub async fn chained_events(
        &mut self,
        filter: &EventFilter,
        after: i64,
        limit: u32,
    ) -> Result<Vec<Event>> {
        let page = self.query_as(concat!(
            select_events!(),
            passes_filter!(),
            " AND position > $9 ORDER BY position LIMIT $10"
        ));
        Ok(bind_filter(page, filter)
            .bind(after)
            .bind(i64::from(limit))
            .fetch_all(self.connection())
            .await?)
    }

    pub async fn unchained_events(&mut self, limit: u32) -> Result<Vec<Event>> {
        let oldest =
            self.query_as(concat!(select_events!(), " AND position IS NULL ORDER BY id LIMIT $2"));
        Ok(oldest.bind(i64::from(limit)).fetch_all(self.connection()).await?)
    }

    /// Gives events, each with its MAC, the positions that follow `after`.
    pub async fn chain_events(
        &mut self,
        after: i64,
        ids: &[EventId],
        macs: &[String],
    ) -> Result<()> {
        let chain = self.query(
            "UPDATE events SET position = $2 + array_position($3, id), mac = decode($4[array_position($3, id)], 'hex')
             WHERE org_id = $1 AND id = ANY($3)",
        );
        chain.bind(after).bind(ids).bind(macs).execute(self.connection()).await?;
        Ok(())
    }

    /// The end of the chain, locked against others who would extend it.
    pub async fn lock_audit_head(&mut self) -> Result<Option<Checkpoint>> {
        let head = self.query_as(
            "SELECT org_id AS organization, position, encode(mac, 'hex') AS mac, encode(signature, 'hex') AS signature
             FROM audit_heads WHERE org_id = $1 FOR UPDATE",
        );
        Ok(head.fetch_optional(self.connection()).await?)
    }

    /// The end of the part of the chain that retention has dropped.
    pub async fn dropped_events_end(&mut self) -> Result<Option<Checkpoint>> {
        let read = self
            .query_as("SELECT dropped FROM audit_heads WHERE org_id = $1 AND dropped IS NOT NULL");
        Ok(self.column::<Json<Checkpoint>>(read).await?.pop().map(|json| json.0))
    }

    pub async fn drop_events_through(&mut self, end: &Checkpoint) -> Result<()> {
        let drop = self.query(
            "WITH dropped AS (DELETE FROM events WHERE org_id = $1 AND position <= $2)
             UPDATE audit_heads SET dropped = $3 WHERE org_id = $1",
        );
        drop.bind(end.position).bind(Json(end)).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn save_audit_head(&mut self, head: &Checkpoint) -> Result<()> {
        let save = self.query(
            "INSERT INTO audit_heads (org_id, position, mac, signature) VALUES ($1, $2, decode($3, 'hex'), decode($4, 'hex'))
             ON CONFLICT (org_id) DO UPDATE SET position = $2, mac = excluded.mac, signature = excluded.signature",
        );
        save.bind(head.position)
            .bind(&head.mac)
            .bind(&head.signature)
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
