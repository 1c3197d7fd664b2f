//! Proposals, the review queue and rejected wordings.

use cairn_core::{
    AgentId, ChangeId, MemoryId, ProposalId, Result, Timestamp,
    memory::{Link, Memory, MemoryPatch},
    review::{Proposal, ProposalKind},
};
use serde_json::Value;
use sqlx::types::Json;
use uuid::Uuid;

use crate::{
    sql::{
        QueryAs,
        in_space::{execute, rows, values},
    },
    tx::SpaceTx,
};

/// The undecided proposals `p` that still have a point, each with its memory `m`.
macro_rules! open_proposals {
    () => {
        concat!(
            " FROM proposals p", its_memory!("p.memory_id", "uses"), "
             WHERE p.org_id = $1 AND p.space_id = $2 AND p.decided_by IS NULL
               AND CASE p.kind WHEN 'forget' THEN m.forgotten_at IS NOT NULL
                               WHEN 'edit' THEN m.forgotten_at IS NULL AND m.review <> 'rejected' ELSE ", is_current!(), " END
               AND (p.rival_id IS NULL OR (
                   SELECT ", is_current!(), " FROM memories m WHERE org_id = $1 AND space_id = $2 AND id = p.rival_id))"
        )
    };
}

macro_rules! select_open_proposals {
    () => {
        concat!(
            "SELECT p.id, p.kind, memory_id, rival_id, patch, p.created_at, p.created_by_agent",
            open_proposals!()
        )
    };
}

#[derive(sqlx::FromRow)]
struct ProposalRow {
    id: ProposalId,
    kind: ProposalKind,
    memory_id: MemoryId,
    rival_id: Option<MemoryId>,
    #[sqlx(json(nullable))]
    patch: Option<MemoryPatch>,
    created_at: Timestamp,
    created_by_agent: Option<AgentId>,
}

impl From<ProposalRow> for Proposal {
    fn from(row: ProposalRow) -> Self {
        let ProposalRow { id, kind, memory_id, rival_id, patch, created_at, created_by_agent } =
            row;
        Self { id, kind, memory_id, rival_id, patch, created_at, created_by_agent }
    }
}

macro_rules! unreviewed {
    () => {
        concat!(
            " FROM memories m WHERE org_id = $1 AND space_id = $2 AND review = 'unreviewed' AND ",
            is_current!()
        )
    };
}

/// The unreviewed memories that the sentence classifier of release 0.1 took from turns.
macro_rules! clearable {
    () => {
        concat!(
            unreviewed!(),
            " AND source_id IS NOT NULL AND (SELECT kind = 'turn' AND notes IS NULL FROM sources
                                             WHERE org_id = $1 AND space_id = $2 AND id = m.source_id)"
        )
    };
}

impl SpaceTx {
    /// An agent's edit or forgetting replaces its last one of the memory. Returns false if the
    /// same two memories have been put to the person before.
    pub async fn propose(&mut self, proposal: &Proposal) -> Result<bool> {
        let inserted = execute!(self, "WITH replaced AS (
                 DELETE FROM proposals WHERE org_id = $1 AND space_id = $2 AND memory_id = $5 AND kind = $4
                    AND created_by_agent = $9 AND decided_by IS NULL AND rival_id IS NULL
             )
             INSERT INTO proposals (org_id, space_id, id, kind, memory_id, rival_id, patch, created_at, created_by_agent)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING", proposal.id.0, proposal.kind.as_str(), proposal.memory_id.0, proposal.rival_id as _, proposal.patch.as_ref().map(Json) as _, proposal.created_at, proposal.created_by_agent as _);
        Ok(inserted.await?.rows_affected() == 1)
    }

    /// Those of the most used memories first.
    pub async fn open_proposals(&mut self) -> Result<Vec<Proposal>> {
        let all = self.query_as(composed!(select_open_proposals!(), " ORDER BY m.uses DESC, p.id"));
        self.fetch_proposals(all).await
    }

    pub async fn open_proposal(&mut self, id: ProposalId) -> Result<Option<Proposal>> {
        let one = self.query_as(composed!(select_open_proposals!(), " AND p.id = $3"));
        Ok(self.fetch_proposals(one.bind(id)).await?.pop())
    }

    /// The edit of a memory that the calling agent has proposed.
    pub async fn own_open_edit(&mut self, memory: MemoryId) -> Result<Option<Proposal>> {
        let one = self.query_as(composed!(
            select_open_proposals!(),
            " AND p.memory_id = $3 AND p.kind = 'edit' AND p.created_by_agent = caller_agent()"
        ));
        Ok(self.fetch_proposals(one.bind(memory)).await?.pop())
    }

    /// The open proposals by which an agent means this memory to replace others.
    pub async fn replacements_by(&mut self, rival: MemoryId) -> Result<Vec<Proposal>> {
        let all = self.query_as(composed!(
            select_open_proposals!(),
            " AND p.rival_id = $3 AND p.created_by_agent IS NOT NULL"
        ));
        self.fetch_proposals(all.bind(rival)).await
    }

    async fn fetch_proposals(&mut self, query: QueryAs<'_, ProposalRow>) -> Result<Vec<Proposal>> {
        Ok(query.fetch_all(self.connection()).await?.into_iter().map(Into::into).collect())
    }

    pub async fn decide_proposal(&mut self, id: ProposalId, change: ChangeId) -> Result<()> {
        execute!(
            self,
            "UPDATE proposals SET decided_by = $4 WHERE org_id = $1 AND space_id = $2 AND id = $3",
            id.0,
            change.0
        )
        .await?;
        Ok(())
    }

    /// Returns how many that change had decided.
    pub async fn reopen_proposals(&mut self, change: ChangeId) -> Result<u64> {
        let reopened = execute!(
            self,
            "UPDATE proposals SET decided_by = NULL WHERE org_id = $1 AND space_id = $2 AND decided_by = $3",
            change.0
        );
        Ok(reopened.await?.rows_affected())
    }

    pub async fn drop_open_conflicts(&mut self, of: MemoryId) -> Result<()> {
        execute!(
            self,
            "DELETE FROM proposals WHERE org_id = $1 AND space_id = $2 AND kind = 'conflict'
                AND decided_by IS NULL AND (memory_id = $3 OR rival_id = $3)",
            of.0
        )
        .await?;
        Ok(())
    }

    /// The most used first, and of those the newest.
    pub async fn unreviewed(&mut self) -> Result<Vec<MemoryId>> {
        let all = self.query_as(composed!(
            "SELECT id",
            unreviewed!(),
            " ORDER BY uses DESC, position DESC"
        ));
        self.column(all).await
    }

    /// A conflict and its later side count as one.
    pub async fn count_awaiting_review(&mut self) -> Result<i64> {
        let count = self.query_as(composed!(
            "WITH asked AS (SELECT p.rival_id",
            open_proposals!(),
            ") SELECT (SELECT count(*) FROM asked) + (SELECT count(*)",
            unreviewed!(),
            " AND id NOT IN (SELECT rival_id FROM asked WHERE rival_id IS NOT NULL))"
        ));
        Ok(self.column(count).await?.pop().unwrap_or_default())
    }

    pub async fn count_clearable(&mut self) -> Result<i64> {
        let count = self.query_as(composed!("SELECT count(*)", clearable!()));
        Ok(self.column(count).await?.pop().unwrap_or_default())
    }

    pub async fn clearable(&mut self, limit: i64) -> Result<Vec<MemoryId>> {
        let some = self.query_as(composed!("SELECT id", clearable!(), " LIMIT $3"));
        self.column(some.bind(limit)).await
    }

    /// The pairs that Cairn found to be near-duplicates.
    pub async fn similar_pairs(&mut self) -> Result<Vec<(MemoryId, MemoryId)>> {
        let all = rows!(
            self,
            "SELECT from_id, to_id FROM links
             WHERE org_id = $1 AND space_id = $2 AND relation = $3 AND created_by_member IS NULL",
            Link::SIMILAR_TO
        );
        Ok(all.await?.into_iter().map(|row| (row.from_id.into(), row.to_id.into())).collect())
    }

    /// Notes the wording that was rejected or corrected in a memory, or with `None` that none is.
    pub async fn set_rejection(&mut self, memory: MemoryId, digest: Option<Uuid>) -> Result<()> {
        match digest {
            Some(digest) => execute!(self,
                "INSERT INTO rejections (org_id, space_id, memory_id, digest) VALUES ($1, $2, $3, $4)
                 ON CONFLICT (org_id, space_id, memory_id) DO UPDATE SET digest = $4", memory.0, digest).await?,
            None => execute!(self, "DELETE FROM rejections WHERE org_id = $1 AND space_id = $2 AND memory_id = $3", memory.0).await?,
        };
        Ok(())
    }

    pub async fn rejected_among(&mut self, digests: &[Uuid]) -> Result<Vec<Uuid>> {
        let found = values!(
            self,
            "SELECT digest FROM rejections WHERE org_id = $1 AND space_id = $2 AND digest = ANY($3)",
            digests
        );
        Ok(found.await?)
    }

    /// The reviewed memories that a bootstrap may give, without their texts: the `limit` that were
    /// last used or changed, canonical ones before all others.
    pub async fn for_bootstrap(
        &mut self,
        workspace: Option<&str>,
        leave_out: &[Value],
        limit: i64,
    ) -> Result<Vec<Memory>> {
        let find = self.query_as(composed!(
            "SELECT id, '' AS text, ", fields_but_text!(), " FROM memories m
             WHERE org_id = $1 AND space_id = $2 AND review = 'reviewed' AND status IN ('active', 'canonical')
               AND origin IS NULL AND (workspace IS NULL OR workspace = $3) AND NOT metadata @> ANY($5) AND ", is_current!(), "
             ORDER BY status = 'canonical' DESC, greatest(reinforced_at, updated_at) DESC, position DESC LIMIT $4"
        ));
        self.fetch_memories(find.bind(workspace).bind(limit).bind(leave_out)).await
    }
}
