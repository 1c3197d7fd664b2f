//! Proposals, the review queue and rejected wordings.

use cairn_core::{
    AgentId, ChangeId, MemoryId, ProposalId, Result, Timestamp,
    code::Doubt,
    memory::{Link, MemoryPatch},
    review::{Proposal, ProposalKind},
};
use sqlx::types::Json;
use uuid::Uuid;

use crate::{
    kernel::SpaceTx,
    sql::{
        QueryAs,
        in_space::{execute, rows},
        only,
    },
};

/// The undecided proposals `p` that still have a point, each with its memory `m`.
macro_rules! open_proposals {
    () => {
        concat!(
            " FROM proposals p", its_memory!("p.memory_id", "uses, workspace"), "
             WHERE p.org_id = $1 AND p.space_id = $2 AND p.decided_by IS NULL
               AND CASE p.kind WHEN 'forget' THEN m.forgotten_at IS NOT NULL OR m.review = 'reviewed'
                               WHEN 'edit' THEN m.forgotten_at IS NULL AND m.review <> 'rejected'
                               WHEN 'general' THEN m.review = 'reviewed' AND m.workspace IS NOT NULL AND ", is_current!(), "
                               ELSE ", is_current!(), " END
               AND (p.rival_id IS NULL OR (
                   SELECT ", is_current!(), " AND (p.kind <> 'general' OR (m.review = 'reviewed' AND m.workspace IS NOT NULL))
                   FROM memories m WHERE org_id = $1 AND space_id = $2 AND id = p.rival_id))"
        )
    };
}

macro_rules! select_open_proposals {
    () => {
        concat!(
            "SELECT p.id, p.kind, memory_id, rival_id, patch, doubt, p.created_at, p.created_by_agent",
            open_proposals!()
        )
    };
}

/// All offers to make one memory general are one question, which the first stands for.
macro_rules! is_first_offer {
    () => {
        concat!(
            " AND (p.kind <> 'general' OR p.id = ANY (ARRAY(SELECT DISTINCT ON (p.memory_id) p.id",
            open_proposals!(),
            " AND p.kind = 'general' ORDER BY p.memory_id, p.id)))"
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
    #[sqlx(json(nullable))]
    doubt: Option<Doubt>,
    created_at: Timestamp,
    created_by_agent: Option<AgentId>,
}

impl From<ProposalRow> for Proposal {
    fn from(row: ProposalRow) -> Self {
        let ProposalRow {
            id,
            kind,
            memory_id,
            rival_id,
            patch,
            doubt,
            created_at,
            created_by_agent,
        } = row;
        Self { id, kind, memory_id, rival_id, patch, doubt, created_at, created_by_agent }
    }
}

/// The condition of the index `memories_unreviewed`.
macro_rules! is_waiting {
    () => {
        " review = 'unreviewed' AND forgotten_at IS NULL AND archived_at IS NULL AND valid_until IS NULL "
    };
}

/// The memories that wait alone, and not as the later side of a conflict.
macro_rules! waiting_alone {
    () => {
        concat!(
            " FROM memories WHERE org_id = $1 AND space_id = $2 AND",
            is_waiting!(),
            "AND id NOT IN (SELECT p.rival_id",
            open_proposals!(),
            " AND p.rival_id IS NOT NULL)"
        )
    };
}

/// The unreviewed memories that the sentence classifier of release 0.1 took from turns.
macro_rules! clearable {
    () => {
        concat!(
            " FROM sources s, LATERAL (
                  SELECT id FROM memories m WHERE org_id = $1 AND space_id = $2 AND source_id = s.id
                     AND m.review = 'unreviewed' AND ", is_current!(), " OFFSET 0) m
              WHERE s.org_id = $1 AND s.space_id = $2 AND s.kind = 'turn' AND s.notes IS NULL AND s.state = 'extracted'"
        )
    };
}

/// A question about a note's code.
pub struct Doubted {
    pub note: MemoryId,
    pub doubt: Doubt,
    pub is_open: bool,
}

impl SpaceTx {
    /// An agent's edit or forgetting replaces its last one of the memory. Returns false if the
    /// same two memories have been put to the person before.
    pub async fn propose(&mut self, proposal: &Proposal) -> Result<bool> {
        let inserted = execute!(self, "WITH replaced AS (
                 DELETE FROM proposals WHERE org_id = $1 AND space_id = $2 AND memory_id = $5 AND kind = $4
                    AND created_by_agent = $9 AND decided_by IS NULL AND rival_id IS NULL
             )
             INSERT INTO proposals (org_id, space_id, id, kind, memory_id, rival_id, patch, created_at, created_by_agent, doubt)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING", proposal.id.0, proposal.kind.as_str(), proposal.memory_id.0, proposal.rival_id as _, proposal.patch.as_ref().map(Json) as _, proposal.created_at, proposal.created_by_agent as _, proposal.doubt.as_ref().map(Json) as _);
        Ok(inserted.await?.rows_affected() == 1)
    }

    pub async fn withdraw_own_edit(&mut self, memory: MemoryId) -> Result<()> {
        execute!(self,
            "DELETE FROM proposals WHERE org_id = $1 AND space_id = $2 AND memory_id = $3 AND kind = 'edit'
                AND created_by_agent = caller_agent() AND decided_by IS NULL", memory.0).await?;
        Ok(())
    }

    /// One for each question, those of the most used memories first.
    pub async fn open_proposals(&mut self, limit: i64) -> Result<Vec<Proposal>> {
        let all = self.query_as(composed!(
            select_open_proposals!(),
            is_first_offer!(),
            " ORDER BY m.uses DESC, p.id LIMIT $3"
        ));
        self.fetch_proposals(all.bind(limit)).await
    }

    pub async fn every_open_proposal(&mut self) -> Result<Vec<Proposal>> {
        let all = self.query_as(composed!(select_open_proposals!(), " ORDER BY p.id"));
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

    /// The open offers to make this memory general, one for each of its copies.
    pub async fn offers_of(&mut self, memory: MemoryId) -> Result<Vec<Proposal>> {
        let all = self.query_as(composed!(
            select_open_proposals!(),
            " AND p.memory_id = $3 AND p.kind = 'general' ORDER BY p.id"
        ));
        self.fetch_proposals(all.bind(memory)).await
    }

    /// What checks of their code have found against these.
    pub async fn doubts(&mut self, memories: &[MemoryId]) -> Result<Vec<Doubted>> {
        let found = rows!(
            self,
            r#"SELECT memory_id, doubt AS "doubt!: Json<Doubt>", decided_by IS NULL AS "is_open!" FROM proposals
               WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY($3) AND kind = 'stale' AND doubt IS NOT NULL"#,
            memories as _
        );
        Ok(found
            .await?
            .into_iter()
            .map(|row| Doubted {
                note: row.memory_id.into(),
                doubt: row.doubt.0,
                is_open: row.is_open,
            })
            .collect())
    }

    pub async fn drop_doubt(&mut self, of: MemoryId) -> Result<()> {
        execute!(self,
            "DELETE FROM proposals WHERE org_id = $1 AND space_id = $2 AND memory_id = $3 AND kind = 'stale' AND decided_by IS NULL",
            of.0).await?;
        Ok(())
    }

    /// The folded copies below a position, newest first, each with its position and its survivor.
    pub async fn folds(
        &mut self,
        before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<(i64, [MemoryId; 2])>> {
        let page = rows!(
            self,
            r#"SELECT position, id, superseded_by AS "survivor!" FROM memories WHERE org_id = $1 AND space_id = $2
                AND closed_as = 'duplicate' AND forgotten_at IS NULL AND superseded_by IS NOT NULL AND position < $3
             ORDER BY position DESC LIMIT $4"#,
            before.unwrap_or(i64::MAX),
            i64::from(limit)
        );
        Ok(page
            .await?
            .into_iter()
            .map(|row| (row.position, [row.id.into(), row.survivor.into()]))
            .collect())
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

    /// Drops the questions that Cairn asked about a memory as it was.
    pub async fn drop_open_questions(&mut self, of: MemoryId) -> Result<()> {
        execute!(
            self,
            "DELETE FROM proposals WHERE org_id = $1 AND space_id = $2 AND kind IN ('conflict', 'general', 'stale')
                AND decided_by IS NULL AND (memory_id = $3 OR rival_id = $3)",
            of.0
        )
        .await?;
        Ok(())
    }

    pub async fn drop_open_forgettings(&mut self, of: &[MemoryId]) -> Result<()> {
        execute!(
            self,
            "DELETE FROM proposals WHERE org_id = $1 AND space_id = $2 AND kind = 'forget' AND decided_by IS NULL AND memory_id = ANY($3)",
            of as _
        )
        .await?;
        Ok(())
    }

    /// The most used first, and of those the newest.
    pub async fn unreviewed(&mut self, limit: i64) -> Result<Vec<MemoryId>> {
        let first = self.query_as(composed!(
            "SELECT id",
            waiting_alone!(),
            " ORDER BY uses DESC, position DESC LIMIT $3"
        ));
        self.column(first.bind(limit)).await
    }

    /// A conflict and its later side count as one.
    pub async fn count_awaiting_review(&mut self) -> Result<i64> {
        let count = self.query_as(composed!(
            "SELECT (SELECT count(*)",
            open_proposals!(),
            is_first_offer!(),
            ") + (SELECT count(*)",
            waiting_alone!(),
            ")"
        ));
        only(self.column(count).await?)
    }

    pub async fn count_clearable(&mut self) -> Result<i64> {
        let count = self.query_as(composed!("SELECT count(*)", clearable!()));
        Ok(self.column(count).await?.pop().unwrap_or_default())
    }

    pub async fn clearable(&mut self, limit: i64) -> Result<Vec<MemoryId>> {
        let some = self.query_as(composed!("SELECT m.id", clearable!(), " LIMIT $3"));
        self.column(some.bind(limit)).await
    }

    /// Each of these, with each unreviewed memory that Cairn found to be its near-duplicate.
    pub async fn near_duplicates(&mut self, ids: &[MemoryId]) -> Result<Vec<(MemoryId, MemoryId)>> {
        let find = self.query_as(composed!(
            "SELECT wanted, other FROM unnest($3::uuid[]) AS wanted, LATERAL (
                 SELECT to_id AS other FROM links WHERE org_id = $1 AND space_id = $2 AND from_id = wanted
                    AND relation = $4 AND created_by_member IS NULL
                 UNION ALL
                 SELECT from_id FROM links WHERE org_id = $1 AND space_id = $2 AND to_id = wanted
                    AND relation = $4 AND created_by_member IS NULL OFFSET 0) l", its_memory!("other"),
            "WHERE", is_waiting!(), "AND other NOT IN (SELECT p.rival_id", open_proposals!(), " AND p.rival_id IS NOT NULL)"
        ));
        Ok(find.bind(ids).bind(Link::SIMILAR_TO).fetch_all(self.connection()).await?)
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

    /// Each with the metadata of the memory that it was rejected in.
    pub async fn rejected_among(
        &mut self,
        digests: &[Uuid],
    ) -> Result<Vec<(Uuid, serde_json::Value)>> {
        let found = rows!(
            self,
            r#"SELECT digest, (SELECT metadata FROM memories WHERE org_id = $1 AND space_id = $2 AND id = memory_id) AS "metadata!"
               FROM rejections WHERE org_id = $1 AND space_id = $2 AND digest = ANY($3)"#,
            digests
        );
        Ok(found.await?.into_iter().map(|row| (row.digest, row.metadata)).collect())
    }
}
