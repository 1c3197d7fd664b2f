//! Finding spaces, with the facts that the policy decides on.

use std::collections::HashMap;

use cairn_core::{
    Acting, AgentId, MemberId, Result, SpaceId, Timestamp,
    domain::{Domain, DomainRole, Visibility},
    input,
    space::{Locator, Space, SpaceKind, SpaceName},
};
use uuid::Uuid;

use crate::{
    kernel::{Intent, Session, SpaceTx, Tx},
    sql::{
        each,
        in_org::{execute, rows},
    },
};

/// A [`Space`] and a [`Domain`] from `domains d`, for the member `$2` and the agent `$3`.
macro_rules! domain_facts {
    () => {
        "d.id, slug, name, description, visibility, labels, rerank, keeps_questions, d.created_at, NULL::uuid AS member_id,
         CASE d.visibility WHEN 'organization' THEN 'open_domain' ELSE 'restricted_domain' END AS kind,
         ARRAY(SELECT role FROM grants WHERE org_id = $1 AND domain_id = d.id AND grantee_id = ANY (
             $2::uuid || ARRAY(SELECT group_id FROM group_members WHERE org_id = $1 AND member_id = $2))) AS member_grants,
         (SELECT role FROM grants WHERE org_id = $1 AND domain_id = d.id AND grantee_id = $3) AS agent_grant"
    };
}

/// A [`Space`] from `spaces s`, for the member or subject `$2` and the agent `$3`. With neither, it is
/// the agent's application that asks.
macro_rules! own_facts {
    () => {
        "s.id, s.kind, coalesce(s.member_id, s.id) AS member_id, '{}'::text[] AS member_grants,
         (SELECT CASE WHEN $2::uuid IS NULL THEN 'owner' WHEN memory ->> 'write' = 'tool' THEN 'editor' WHEN memory IS NOT NULL THEN 'reader' END
          FROM agents WHERE org_id = $1 AND id = s.agent_id AND id = $3) AS agent_grant"
    };
}

/// Enters the space that is found, unless `$5` is null.
macro_rules! entering {
    () => {
        ", CASE WHEN $5::boolean IS NOT NULL THEN enter_space(id, $5)::text END"
    };
}

#[derive(sqlx::FromRow)]
struct SpaceRow {
    id: SpaceId,
    kind: SpaceKind,
    member_id: Option<MemberId>,
    member_grants: Vec<DomainRole>,
    agent_grant: Option<DomainRole>,
}

impl From<SpaceRow> for Space {
    fn from(SpaceRow { id, kind, member_id, member_grants, agent_grant }: SpaceRow) -> Self {
        Self { id, kind, member_id, member_grants, agent_grant }
    }
}

#[derive(sqlx::FromRow)]
struct DomainRow {
    id: SpaceId,
    slug: String,
    name: String,
    description: Option<String>,
    visibility: Visibility,
    labels: Vec<String>,
    rerank: bool,
    keeps_questions: bool,
    created_at: Timestamp,
}

impl From<DomainRow> for Domain {
    fn from(row: DomainRow) -> Self {
        let DomainRow {
            id,
            slug,
            name,
            description,
            visibility,
            labels,
            rerank,
            keeps_questions,
            created_at,
        } = row;
        Self {
            id,
            slug,
            name,
            description,
            visibility,
            labels,
            rerank,
            keeps_questions,
            created_at,
        }
    }
}

#[derive(sqlx::FromRow)]
pub struct DomainFacts {
    #[sqlx(flatten, try_from = "DomainRow")]
    pub domain: Domain,
    #[sqlx(flatten, try_from = "SpaceRow")]
    pub space: Space,
}

impl Session {
    /// Finds a space and enters it, whereupon Postgres decides what the caller may do there.
    pub async fn enter(&mut self, locator: Locator<'_>) -> Result<Option<&mut SpaceTx>> {
        let own = if let Locator::Own(name) = locator {
            Some(name.as_meant_by(self.caller()))
        } else {
            None
        };
        let runtime_agent = match own {
            Some(SpaceName::Runtime(name)) => {
                match self.ensure_runtime_space(name.as_deref()).await? {
                    None => return Ok(None),
                    found => found,
                }
            }
            _ => None,
        };
        let find =
            |sql| self.query_as(sql).bind(self.caller().member()).bind(self.caller().agent());
        let find = match locator {
            Locator::Own(_) if self.caller().is_subject() => find(composed!(
                "SELECT ", own_facts!(), entering!(), " FROM spaces s WHERE org_id = $1 AND id = $2 AND agent_id = $4"
            ))
            .bind(runtime_agent),
            Locator::Subject(name) => find(composed!(
                "SELECT ", own_facts!(), entering!(), " FROM spaces s WHERE org_id = $1 AND agent_id = $3 AND subject = $4"
            ))
            .bind(name),
            Locator::Own(_) => find(composed!(
                "SELECT ", own_facts!(), entering!(),
                " FROM spaces s WHERE org_id = $1 AND member_id = $2 AND agent_id IS NOT DISTINCT FROM $4"
            ))
            .bind(runtime_agent),
            Locator::Domain(slug) => {
                find(composed!("SELECT ", domain_facts!(), entering!(), " FROM domains d WHERE org_id = $1 AND slug = $4")).bind(input::name("slug", slug).ok())
            }
            Locator::DomainId(id) => {
                find(composed!("SELECT ", domain_facts!(), entering!(), " FROM domains d WHERE org_id = $1 AND id = $4")).bind(id)
            }
        };
        let found = find.bind(self.entering_to_write()).fetch_optional(self.connection()).await?;
        let Some::<SpaceRow>(row) = found else { return Ok(None) };
        self.now_in(row.into()).await.map(Some)
    }

    /// Enters those of these domains that `allows` and Postgres both let the caller read, to search them as one.
    /// Each keeps its place, whichever are left out.
    pub async fn enter_domains(
        &mut self,
        ids: &[SpaceId],
        allows: impl Fn(&Space) -> Result<bool>,
    ) -> Result<Option<&mut SpaceTx>> {
        let find = self.query_as(composed!(
            "SELECT ",
            domain_facts!(),
            " FROM domains d WHERE org_id = $1 AND id = ANY($4)"
        ));
        let find = find.bind(self.caller().member()).bind(self.caller().agent()).bind(ids);
        let (found, mut allowed): (Vec<SpaceRow>, _) =
            (find.fetch_all(self.connection()).await?, HashMap::new());
        for space in found.into_iter().map(Space::from) {
            allowed.extend(allows(&space)?.then_some((space.id, space)));
        }
        let together = each(ids, |id| allowed.get(id).map_or(Uuid::nil().into(), |it| it.id));
        let Some(first) = ids.iter().find_map(|id| allowed.remove(id)) else { return Ok(None) };
        (self.inside.facts, self.inside.together) = (first, together);
        self.inside.decide(false).await?;
        Ok(Some(&mut self.inside))
    }

    /// For Cairn itself. A space that is being erased counts as a domain.
    pub async fn enter_any(&mut self, id: SpaceId) -> Result<Option<&mut SpaceTx>> {
        let found = rows!(
            self,
            r#"SELECT kind, CASE kind WHEN 'subject' THEN id ELSE member_id END AS "member_id: MemberId",
                      CASE WHEN $3::boolean IS NOT NULL THEN enter_space(id, $3)::text END AS entered
               FROM spaces WHERE org_id = $1 AND id = $2"#,
            id.0,
            self.entering_to_write()
        );
        let Some(row) = found.await?.pop() else { return Ok(None) };
        let space = Space {
            id,
            kind: row.kind.parse().unwrap_or(SpaceKind::RestrictedDomain),
            member_id: row.member_id,
            member_grants: Vec::new(),
            agent_grant: None,
        };
        self.now_in(space).await.map(Some)
    }

    /// `None` where the statement that finds a space runs on a shard, whose verdict would be lost.
    fn entering_to_write(&self) -> Option<bool> {
        (!self.is_distributed()).then_some(self.intent == Intent::Write)
    }

    async fn now_in(&mut self, space: Space) -> Result<&mut SpaceTx> {
        (self.inside.facts, self.inside.together) = (space, Vec::new());
        if self.is_distributed() {
            self.inside.decide(self.intent == Intent::Write).await?;
        }
        Ok(&mut self.inside)
    }
}

impl SpaceTx {
    /// Has Postgres decide what the caller may do in this space.
    pub(crate) async fn decide(&mut self, to_write: bool) -> Result<()> {
        let enter = match &self.together[..] {
            [] => sqlx::query!("SELECT FROM enter_space($1, $2)", self.space().0, to_write),
            several => sqlx::query!("SELECT FROM enter_domains($1)", several as _),
        };
        enter.execute(self.connection()).await?;
        Ok(())
    }
}

impl Tx {
    /// A member's runtime space is made when it is first named. Returns its agent, if there is such a one.
    async fn ensure_runtime_space(&mut self, agent_name: Option<&str>) -> Result<Option<AgentId>> {
        let agent = match agent_name {
            Some(name) => self.agent_by_name(name).await?.map(|agent| agent.id),
            None => self.caller().agent(),
        };
        if self.caller().is_subject() {
            return Ok(agent);
        }
        let made = execute!(self, "INSERT INTO spaces (org_id, id, kind, member_id, agent_id)
             SELECT $1, $2, 'runtime', caller_member(), $3 WHERE $3::uuid IS NOT NULL ON CONFLICT DO NOTHING", SpaceId::generate().0, agent as _);
        if made.await?.rows_affected() == 1 {
            self.must_commit();
        }
        Ok(agent)
    }

    /// The domains that the caller can see, or one of them, with what `acting` holds on each.
    pub async fn domains(
        &mut self,
        acting: &Acting,
        only: Option<SpaceId>,
    ) -> Result<Vec<DomainFacts>> {
        let all = self.query_as(composed!(
            "SELECT ",
            domain_facts!(),
            " FROM domains d WHERE org_id = $1 AND ($4::uuid IS NULL OR id = $4) ORDER BY slug"
        ));
        Ok(all
            .bind(acting.member)
            .bind(acting.agent)
            .bind(only)
            .fetch_all(self.connection())
            .await?)
    }

    /// The member's or the subject's own spaces, and the domains that the caller can see.
    pub async fn spaces(&mut self, acting: &Acting) -> Result<Vec<Space>> {
        let own = self.query_as(composed!(
            "SELECT ",
            own_facts!(),
            " FROM spaces s WHERE org_id = $1 AND member_id = $2 UNION ALL SELECT ",
            own_facts!(),
            " FROM spaces s WHERE org_id = $1 AND id = $2 AND kind = 'subject'"
        ));
        let own: Vec<SpaceRow> =
            own.bind(acting.member).bind(acting.agent).fetch_all(self.connection()).await?;
        let mut spaces = Vec::from_iter(own.into_iter().map(Space::from));
        spaces.extend(self.domains(acting, None).await?.into_iter().map(|facts| facts.space));
        Ok(spaces)
    }
}
