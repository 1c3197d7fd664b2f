use cairn_core::{GroupId, MemberId, Result, directory::Group};

use super::unless_taken;
use crate::Tx;

impl Tx {
    /// Creates or renames a group. Returns false if the name is taken.
    pub async fn save_group(&mut self, id: GroupId, name: &str) -> Result<bool> {
        let save = self.query(
            "INSERT INTO groups (org_id, id, name) VALUES ($1, $2, $3) ON CONFLICT (org_id, id) DO UPDATE SET name = $3",
        );
        Ok(unless_taken(save.bind(id).bind(name).execute(self.connection()).await)?.is_some())
    }

    /// Its grants go with it.
    pub async fn delete_group(&mut self, id: GroupId) -> Result<()> {
        self.query("DELETE FROM groups WHERE org_id = $1 AND id = $2")
            .bind(id)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// All groups, or the one named.
    pub async fn groups(&mut self, only: Option<GroupId>) -> Result<Vec<Group>> {
        let groups = self.query_as(
            "SELECT *, ARRAY(SELECT member_id FROM group_members WHERE org_id = $1 AND group_id = g.id ORDER BY 1) AS members
             FROM groups g WHERE org_id = $1 AND ($2::uuid IS NULL OR id = $2) ORDER BY name",
        );
        Ok(groups.bind(only).fetch_all(self.connection()).await?)
    }

    pub async fn groups_of(&mut self, member: MemberId) -> Result<Vec<GroupId>> {
        let groups = self
            .query_as("SELECT group_id FROM group_members WHERE org_id = $1 AND member_id = $2");
        let groups: Vec<(GroupId,)> = groups.bind(member).fetch_all(self.connection()).await?;
        Ok(groups.into_iter().map(|(id,)| id).collect())
    }

    /// Returns whether anything changed.
    pub async fn set_group_member(
        &mut self,
        group: GroupId,
        member: MemberId,
        belongs: bool,
    ) -> Result<bool> {
        let change = self.query(match belongs {
            true => "INSERT INTO group_members (org_id, group_id, member_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            false => "DELETE FROM group_members WHERE org_id = $1 AND group_id = $2 AND member_id = $3",
        });
        Ok(change.bind(group).bind(member).execute(self.connection()).await?.rows_affected() > 0)
    }
}
