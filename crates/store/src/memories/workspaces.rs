//! Workspaces, which are names on memories, and the former names that lead to them.

use cairn_core::{
    ChangeId, MemoryId, Result,
    memory::{Author, Change, Reason},
    workspace::{Workspace, WorkspaceMove},
};

use crate::{
    kernel::SpaceTx,
    sql::in_space::{execute, rows, values},
};

impl SpaceTx {
    /// The most recently used first, without their former names.
    pub async fn workspaces(&mut self, skip: u32, limit: u32) -> Result<Vec<Workspace>> {
        let all = rows!(
            self,
            Workspace,
            r#"SELECT workspace AS "name!", count(*) AS "memories!", max(created_at) AS "last_stored_at!", '{}'::text[] AS "former_names!"
             FROM memories WHERE org_id = $1 AND space_id = $2 AND workspace IS NOT NULL AND forgotten_at IS NULL
             GROUP BY workspace ORDER BY 3 DESC, workspace LIMIT $3 OFFSET $4"#,
            i64::from(limit),
            i64::from(skip)
        );
        Ok(all.await?)
    }

    pub async fn has_workspace(&mut self, name: &str) -> Result<bool> {
        let found = values!(
            self,
            "SELECT id FROM memories WHERE org_id = $1 AND space_id = $2 AND workspace = $3 AND forgotten_at IS NULL LIMIT 1",
            name
        );
        Ok(!found.await?.is_empty())
    }

    /// It steps through the index from one name to the next, however many memories each has.
    pub async fn workspace_names(&mut self, most: i64) -> Result<Vec<String>> {
        let names = values!(
            self,
            r#"WITH RECURSIVE names(name) AS (
                   SELECT ''
                   UNION ALL
                   SELECT (SELECT workspace FROM memories WHERE org_id = $1 AND space_id = $2 AND workspace > name
                              AND forgotten_at IS NULL ORDER BY workspace LIMIT 1)
                   FROM names WHERE name IS NOT NULL
               ) SELECT name AS "name!" FROM names WHERE name <> '' LIMIT $3"#,
            most
        );
        Ok(names.await?)
    }

    pub async fn former_workspaces(&mut self) -> Result<Vec<WorkspaceMove>> {
        let all = rows!(
            self,
            WorkspaceMove,
            r#"SELECT name AS "from", became AS "to" FROM former_workspaces WHERE org_id = $1 AND space_id = $2 ORDER BY name"#
        );
        Ok(all.await?)
    }

    pub async fn note_former_workspace(
        &mut self,
        former: &WorkspaceMove,
        change: ChangeId,
    ) -> Result<()> {
        execute!(self, "INSERT INTO former_workspaces (org_id, space_id, name, became, change_id) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING", former.from, former.to, change.0).await?;
        Ok(())
    }

    /// Drops the former name that a change made, or this one.
    pub async fn drop_former_workspace(
        &mut self,
        change: ChangeId,
        name: Option<&str>,
    ) -> Result<()> {
        execute!(self, "DELETE FROM former_workspaces WHERE org_id = $1 AND space_id = $2 AND (change_id = $3 OR name = $4)", change.0, name).await?;
        Ok(())
    }

    /// Gives each of a workspace's memories a revision in another, in one statement, since nothing
    /// that is indexed changes. It needs the space locked.
    pub async fn move_workspace(
        &mut self,
        moved: &WorkspaceMove,
        author: Author,
    ) -> Result<Vec<MemoryId>> {
        let revise = self.query_as(composed!(
            "WITH kept AS (
                 INSERT INTO revisions (org_id, space_id, id, position, superseded_at, ", fields!(), ")
                 SELECT org_id, space_id, id, position, $5::timestamptz, ", fields!(), "
                 FROM memories WHERE org_id = $1 AND space_id = $2 AND workspace = $3 RETURNING true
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
