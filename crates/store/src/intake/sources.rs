use cairn_core::{
    AgentId, MemberId, MemoryId, MigrationId, Result, SourceId, Timestamp, UtcOffset,
    capture::CapturePreferences,
    source::{Source, SourceState},
};

use crate::{
    kernel::SpaceTx,
    sql::in_space::{execute, rows, values},
};

/// What is kept with a source for Cairn's own use.
#[derive(Default)]
pub struct SourceContext {
    /// The memories that its agent was given as `[1]`, `[2]` and so on.
    pub given: Vec<MemoryId>,
    pub migration: Option<MigrationId>,
    /// As in [`Heard`], for a conversation that may be sent again.
    pub marks: Option<Vec<i32>>,
}

/// How far a conversation has been taken in.
#[derive(Default, PartialEq)]
pub struct Heard {
    /// One for each message that has come. `None` if it was imported, or is from release 0.1.
    pub marks: Option<Vec<i32>>,
    /// How many messages at the end of its text wait for extraction. `None` is all.
    pub unread: Option<i32>,
}

struct SourceRow {
    position: i64,
    id: SourceId,
    kind: String,
    external_id: Option<String>,
    workspace: Option<String>,
    conversation: Option<String>,
    commit: Option<String>,
    notes: Option<i16>,
    state: SourceState,
    retained: bool,
    observed_at: Timestamp,
    utc_offset: UtcOffset,
    created_at: Timestamp,
    created_by_member: Option<MemberId>,
    created_by_agent: Option<AgentId>,
}

impl From<SourceRow> for Source {
    fn from(row: SourceRow) -> Self {
        Self {
            id: row.id,
            kind: row.kind,
            external_id: row.external_id,
            workspace: row.workspace,
            conversation: row.conversation,
            commit: row.commit,
            notes: row.notes,
            state: row.state,
            retained: row.retained,
            observed_at: row.observed_at,
            utc_offset: row.utc_offset,
            created_at: row.created_at,
            created_by_member: row.created_by_member,
            created_by_agent: row.created_by_agent,
            messages: None,
            redacted: Vec::new(),
        }
    }
}

macro_rules! sources {
    ($tx:ident, $($rest:tt)+) => {
        rows!($tx, SourceRow,
            r#"SELECT position, id, kind, external_id, workspace, conversation, commit, notes, state AS "state: _", retained,
                      observed_at, utc_offset AS "utc_offset: _", created_at,
                      created_by_member AS "created_by_member: _", created_by_agent AS "created_by_agent: _"
               FROM sources WHERE org_id = $1 AND space_id = $2 "# + $($rest)+)
    };
}

impl SpaceTx {
    /// It needs the space locked.
    pub async fn insert_source(
        &mut self,
        source: &Source,
        sealed: Option<&[u8]>,
        context: &SourceContext,
    ) -> Result<()> {
        rows!(self,
            "WITH reserved AS (
                 UPDATE space_totals SET last_position = last_position + 1
                 WHERE org_id = $1 AND space_id = $2 RETURNING last_position
             )
             INSERT INTO sources (org_id, space_id, position, id, kind, external_id, workspace, conversation, notes, state, retained,
                                  observed_at, utc_offset, created_at, created_by_member, created_by_agent, sealed, given, migration_id, commit, heard)
             SELECT $1, $2, (SELECT last_position FROM reserved), $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20
             RETURNING true AS done",
            source.id.0, source.kind, source.external_id, source.workspace, source.conversation, source.notes,
            source.state.as_str(), source.retained, source.observed_at, source.utc_offset as _, source.created_at,
            source.created_by_member as _, source.created_by_agent as _, sealed, &context.given as _, context.migration as _, source.commit,
            context.marks.as_deref()).await?;
        Ok(())
    }

    pub async fn heard(&mut self, id: SourceId) -> Result<Heard> {
        let found = rows!(
            self,
            Heard,
            "SELECT heard AS marks, unread FROM sources WHERE org_id = $1 AND space_id = $2 AND id = $3",
            id.0
        );
        Ok(found.await?.pop().unwrap_or_default())
    }

    /// Saves a conversation that has grown, and gives back what its former text was charged.
    pub async fn extend_source(
        &mut self,
        source: &Source,
        sealed: &[u8],
        heard: &Heard,
    ) -> Result<()> {
        execute!(self,
            "WITH refunded AS (
                 UPDATE storage_usage SET bytes = bytes - coalesce((
                     SELECT octet_length(sealed) FROM sources WHERE org_id = $1 AND space_id = $2 AND id = $3), 0)
                 WHERE org_id = $1 AND space_id = $2
             )
             UPDATE sources SET state = $4, observed_at = $5, utc_offset = $6, sealed = $7, heard = $8, unread = $9
             WHERE org_id = $1 AND space_id = $2 AND id = $3",
            source.id.0, source.state.as_str(), source.observed_at, source.utc_offset as _, sealed, heard.marks.as_deref(), heard.unread).await?;
        Ok(())
    }

    pub async fn source(&mut self, id: SourceId) -> Result<Option<Source>> {
        Ok(sources!(self, "AND id = $3", id.0).await?.pop().map(Into::into))
    }

    /// Newest first, each after its position.
    pub async fn sources(&mut self, before: Option<i64>, limit: u32) -> Result<Vec<(i64, Source)>> {
        let page = sources!(
            self,
            "AND position < $3 ORDER BY position DESC LIMIT $4",
            before.unwrap_or(i64::MAX),
            i64::from(limit)
        );
        Ok(page.await?.into_iter().map(|row| (row.position, row.into())).collect())
    }

    pub async fn sealed_text(&mut self, id: SourceId) -> Result<Option<Vec<u8>>> {
        let sealed = values!(
            self,
            "SELECT sealed FROM sources WHERE org_id = $1 AND space_id = $2 AND id = $3",
            id.0
        );
        Ok(sealed.await?.pop().flatten())
    }

    pub async fn given_before(&mut self, id: SourceId) -> Result<Vec<MemoryId>> {
        let given = values!(
            self,
            r#"SELECT given AS "given: Vec<MemoryId>" FROM sources WHERE org_id = $1 AND space_id = $2 AND id = $3"#,
            id.0
        );
        Ok(given.await?.pop().unwrap_or_default())
    }

    /// Whether an agent wrote a note in one of the latest so many sources.
    pub async fn has_recent_notes(&mut self, sources: i64) -> Result<bool> {
        let found = values!(self,
            "SELECT bool_or(notes > 0) FROM (
                 SELECT notes FROM sources WHERE org_id = $1 AND space_id = $2 AND state <> 'pending'
                 ORDER BY position DESC LIMIT $3) latest", sources);
        Ok(found.await? == [Some(true)])
    }

    pub async fn capture_preferences(&mut self) -> Result<CapturePreferences> {
        let chosen = values!(
            self,
            "SELECT notes FROM capture_preferences WHERE org_id = $1 AND space_id = $2"
        );
        Ok(CapturePreferences { notes: chosen.await?.pop().unwrap_or(true) })
    }

    pub async fn set_capture_preferences(&mut self, chosen: CapturePreferences) -> Result<()> {
        execute!(
            self,
            "INSERT INTO capture_preferences (org_id, space_id, notes) VALUES ($1, $2, $3)
             ON CONFLICT (org_id, space_id) DO UPDATE SET notes = $3",
            chosen.notes
        )
        .await?;
        Ok(())
    }

    /// Ends its wait for extraction, which drops its text unless that is retained.
    pub async fn settle_source(
        &mut self,
        id: SourceId,
        state: SourceState,
        notes: i16,
    ) -> Result<()> {
        execute!(self,
            "WITH refunded AS (
                 UPDATE storage_usage SET bytes = bytes - coalesce((
                     SELECT octet_length(sealed) FROM sources WHERE org_id = $1 AND space_id = $2 AND id = $3 AND NOT retained), 0)
                 WHERE org_id = $1 AND space_id = $2
             )
             UPDATE sources SET state = $4, notes = least(coalesce(notes, 0)::int + $5::smallint, 32767), unread = 0, given = '{}', sealed = CASE WHEN retained THEN sealed END
             WHERE org_id = $1 AND space_id = $2 AND id = $3", id.0, state.as_str(), notes).await?;
        Ok(())
    }
}
