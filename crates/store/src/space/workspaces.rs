//! Workspaces, which are names on memories, and the former names that lead to them.

use cairn_core::{
    ChangeId, MemoryId, Result,
    memory::{Author, Change, Reason},
    workspace::{Workspace, WorkspaceMove},
};

use crate::SpaceTx;

impl SpaceTx {
    /// The most recently used first, without their former names.
    pub async fn workspaces(&mut self, limit: u32) -> Result<Vec<Workspace>> {
        let all = self.query_as(
            "SELECT workspace AS name, count(*) AS memories, max(created_at) AS last_stored_at, '{}'::text[] AS former_names
             FROM memories WHERE org_id = $1 AND space_id = $2 AND workspace IS NOT NULL AND forgotten_at IS NULL
             GROUP BY workspace ORDER BY last_stored_at DESC, workspace LIMIT $3",
        );
        Ok(all.bind(i64::from(limit)).fetch_all(self.connection()).await?)
    }

    pub async fn has_workspace(&mut self, name: &str) -> Result<bool> {
        let find = self.query_as(
            "SELECT true FROM memories WHERE org_id = $1 AND space_id = $2 AND workspace = $3 AND forgotten_at IS NULL LIMIT 1",
        );
        Ok(!self.column::<bool>(find.bind(name)).await?.is_empty())
    }

    pub async fn former_workspaces(&mut self) -> Result<Vec<WorkspaceMove>> {
        let all = self.query_as(
            r#"SELECT name AS "from", became AS "to" FROM former_workspaces WHERE org_id = $1 AND space_id = $2 ORDER BY name"#,
        );
        Ok(all.fetch_all(self.connection()).await?)
    }

    pub async fn note_former_workspace(
        &mut self,
        former: &WorkspaceMove,
        change: ChangeId,
    ) -> Result<()> {
        let note = self.query(
            "INSERT INTO former_workspaces (org_id, space_id, name, became, change_id) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING",
        );
        note.bind(&former.from).bind(&former.to).bind(change).execute(self.connection()).await?;
        Ok(())
    }

    /// Drops the former name that a change made, or this one.
    pub async fn drop_former_workspace(
        &mut self,
        change: ChangeId,
        name: Option<&str>,
    ) -> Result<()> {
        let drop = self.query("DELETE FROM former_workspaces WHERE org_id = $1 AND space_id = $2 AND (change_id = $3 OR name = $4)");
        drop.bind(change).bind(name).execute(self.connection()).await?;
        Ok(())
    }

    /// Gives each of a workspace's memories a revision in another, in one statement, since nothing
    /// that is indexed changes. It needs the space locked.
    pub async fn move_workspace(
        &mut self,
        moved: &WorkspaceMove,
        author: Author,
    ) -> Result<Vec<MemoryId>> {
        let revise = self.query_as(concat!(
            "WITH kept AS (
                 INSERT INTO revisions (org_id, space_id, id, position, superseded_at, ", fields!(), ")
                 SELECT org_id, space_id, id, position, $5, ", fields!(), "
                 FROM memories WHERE org_id = $1 AND space_id = $2 AND workspace = $3
             )
             UPDATE memories SET workspace = $4, revision = revision + 1, updated_at = $5, updated_by_member = $6,
                                 updated_by_agent = NULL, change = $7, change_id = $8, reason = $9
             WHERE org_id = $1 AND space_id = $2 AND workspace = $3 RETURNING id"
        ));
        let revise = revise.bind(&moved.from).bind(&moved.to).bind(author.at).bind(author.member);
        self.column(revise.bind(Change::Edited).bind(author.change_id).bind(Reason::WorkspaceMoved))
            .await
    }
}
