//! A memory as a row. A new field goes in the list here, and in a migration.

use cairn_core::{
    AgentId, ChangeId, ConnectionId, Error, MemberId, MemoryId, Result, SourceId, Timestamp,
    TraceId, UtcOffset,
    memory::{Change, Confirmation, Layer, Memory, Observation, Reason, Review, Status},
    visible::Stored,
};
use serde::Serialize;
use serde_json::{Value, json};
use sqlx::FromRow;

use crate::{kernel::SpaceTx, sql::QueryAs};

macro_rules! memory_row {
    ($($(#[$how:meta])* $column:ident: $type:ty,)+) => {
        /// It is written as JSON, so that one statement takes many.
        #[derive(Serialize, FromRow)]
        pub(crate) struct MemoryRow {
            id: MemoryId,
            #[sqlx(try_from = "Stored<Option<String>>")]
            title: Option<String>,
            #[sqlx(try_from = "Stored")]
            text: String,
            metadata: Value,
            #[sqlx(json)]
            observations: Vec<Observation>,
            $($(#[$how])* $column: $type,)+
        }

        impl From<MemoryRow> for Memory {
            fn from(row: MemoryRow) -> Self {
                let MemoryRow { id, title, text, metadata, observations, $($column),+ } = row;
                Self { id, title, text, metadata, observations, $($column,)+ redacted: Vec::new() }
            }
        }

        impl From<&Memory> for MemoryRow {
            fn from(memory: &Memory) -> Self {
                let Memory { id, title, text, metadata, observations, $($column,)+ redacted: _ } = memory.clone();
                Self { id, title, text, metadata, observations, $($column),+ }
            }
        }

        macro_rules! plain_fields {
            () => { stringify!($($column),+) };
        }
    };
}

memory_row! {
    revision: i32,
    kind: String,
    layer: Layer,
    review: Review,
    status: Status,
    tags: Vec<String>,
    extracted_tags: Vec<String>,
    workspace: Option<String>,
    thread: Option<String>,
    key: Option<String>,
    expires_at: Option<Timestamp>,
    confidence: f32,
    salience: f32,
    reinforced_at: Timestamp,
    uses: i32,
    confirmations: i32,
    #[sqlx(json)]
    confirmed: Vec<Confirmation>,
    commit: Option<String>,
    source_id: Option<SourceId>,
    origin: Option<String>,
    connection_id: Option<ConnectionId>,
    trace_id: Option<TraceId>,
    observed_at: Timestamp,
    utc_offset: UtcOffset,
    valid_until: Option<Timestamp>,
    superseded_by: Option<MemoryId>,
    closed_as: Option<Reason>,
    created_at: Timestamp,
    created_by_member: Option<MemberId>,
    created_by_agent: Option<AgentId>,
    updated_at: Timestamp,
    updated_by_member: Option<MemberId>,
    updated_by_agent: Option<AgentId>,
    change: Change,
    change_id: Option<ChangeId>,
    reason: Option<Reason>,
    archived_at: Option<Timestamp>,
    forgotten_at: Option<Timestamp>,
}

/// The columns apart from the id and the three that can be large.
macro_rules! small_fields {
    () => {
        concat!("title, ", plain_fields!())
    };
}

/// The columns apart from the id.
macro_rules! fields {
    () => {
        concat!("text, ", fields_but_text!())
    };
}

macro_rules! fields_but_text {
    () => {
        concat!("metadata, observations, ", small_fields!())
    };
}

/// As text, which Postgres reads faster than it converts `jsonb`.
pub(crate) fn rows_as_json<'a>(memories: impl IntoIterator<Item = &'a Memory>) -> Result<String> {
    serde_json::to_string(&Vec::from_iter(memories.into_iter().map(MemoryRow::from)))
        .map_err(Error::internal)
}

/// Leaves out what is large and stays as it is stored, and notes if only observations were added.
pub(super) fn next_row(before: &Memory, after: &Memory) -> Value {
    let mut row = json!(MemoryRow::from(after));
    let same = [
        ("text", (&before.title, &before.text) == (&after.title, &after.text)),
        ("metadata", before.metadata == after.metadata),
        ("observations", before.observations == after.observations),
    ];
    same.iter().filter(|(_, same)| *same).for_each(|(column, _)| row[column] = Value::Null);
    if let [(_, true), (_, true), (_, false)] = same
        && after.observations.starts_with(&before.observations)
    {
        row["observations_before"] = before.observations.len().into();
    }
    row
}

impl SpaceTx {
    pub(crate) async fn fetch_memories(
        &mut self,
        query: QueryAs<'_, MemoryRow>,
    ) -> Result<Vec<Memory>> {
        Ok(query.fetch_all(self.connection()).await?.into_iter().map(Into::into).collect())
    }
}
