//! casbin, row-level security alone and a reference rule agree on random organizations.

use std::collections::HashSet;

use cairn_core::{
    Acting, Actor, Audience, Caller, OrgId, Reach,
    directory::{Agent, Member, MemberStatus},
    space::Space,
};
use cairn_policy::{Action, Policy};
use cairn_store::{Intent, Store};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use sqlx::{AssertSqlSafe, Connection, PgConnection, types::Json};
use uuid::Uuid;

use crate::support::{Org, shared};

struct World {
    members: Vec<Member>,
    agents: Vec<Agent>,
    /// Each with whether it is organization-visible.
    domains: Vec<(Uuid, bool)>,
    /// Private, runtime and subjects' spaces, each with its member or subject, and its agent.
    own_spaces: Vec<(Uuid, Uuid, Option<Uuid>)>,
    /// Group and member.
    memberships: Vec<(Uuid, Uuid)>,
    /// Domain, grantee, and 1 to 3 for reader to owner.
    grants: Vec<(Uuid, Uuid, i32)>,
}

fn is_active(member: &Member, agent: Option<&Agent>) -> bool {
    let usable = |a: &Agent| {
        !a.disabled && a.allowed_members.as_ref().is_none_or(|ids| ids.contains(&member.id))
    };
    member.status == MemberStatus::Active && agent.is_none_or(usable)
}

impl World {
    /// Whether the caller may read, write, and see as its person, a private or a runtime space.
    fn own_reference(
        &self,
        member: &Member,
        agent: Option<&Agent>,
        acting: &Acting,
        space: Uuid,
    ) -> [bool; 3] {
        let &(_, whose, kept_by) = self.own_spaces.iter().find(|own| own.0 == space).unwrap();
        let is_theirs =
            is_active(member, agent) && whose == member.id.0 && acting.audience == Audience::Member;
        let (reads, writes) = match (kept_by, agent) {
            (Some(keeper), Some(agent)) => {
                let memory = &serde_json::json!(agent)["memory"];
                (keeper == agent.id.0 && !memory.is_null(), memory["write"] == "tool")
            }
            (None, Some(agent)) => {
                (agent.private_memory && !agent.hosted && acting.reach != Reach::Runtime, true)
            }
            _ => (true, true),
        };
        [
            is_theirs && reads,
            is_theirs && reads && writes && !acting.read_only,
            is_theirs && agent.is_none(),
        ]
    }

    /// Whether the caller may read, write and manage.
    fn reference(
        &self,
        member: &Member,
        agent: Option<&Agent>,
        acting: &Acting,
        (domain, open): (Uuid, bool),
    ) -> [bool; 3] {
        let held_by = |id| {
            self.grants
                .iter()
                .filter(|g| (g.0, g.1) == (domain, id))
                .map(|g| g.2)
                .max()
                .unwrap_or(0)
        };
        let groups = self.memberships.iter().filter(|m| m.1 == member.id.0).map(|m| m.0);
        let level = groups.chain([member.id.0]).map(held_by).max().unwrap();
        let active = is_active(member, agent);
        let both = level > 0 && agent.is_none_or(|agent| held_by(agent.id.0) > 0);
        let changes = active && agent.is_none() && !acting.read_only;
        [
            active && (open || (both && acting.audience == Audience::Member)),
            changes && level >= 2,
            changes && level == 3,
        ]
    }

    /// Whether a subject's run may read and write a space. It is nobody's person, and manages nothing.
    fn subject_reference(&self, subject: Uuid, agent: &Agent, space: Uuid) -> [bool; 3] {
        let memory = &serde_json::json!(agent)["memory"];
        let is_named = self.grants.iter().any(|grant| (grant.0, grant.1) == (space, agent.id.0));
        let is_own = space == subject && !memory.is_null();
        [is_named || is_own, is_own && memory["write"] == "tool", false]
            .map(|may| may && !agent.disabled)
    }

    async fn load(database: &mut PgConnection, org: Uuid) -> Self {
        macro_rules! all {
            ($sql:literal) => {
                sqlx::query_as($sql).bind(org).fetch_all(&mut *database).await.unwrap()
            };
        }
        let members: Vec<(Json<Member>,)> =
            all!("SELECT to_jsonb(m) FROM members m WHERE org_id = $1 ORDER BY email");
        let agents: Vec<(Json<Agent>,)> = all!(
            "SELECT to_jsonb(a) FROM agents a WHERE org_id = $1 AND name <> 'mcp' ORDER BY name"
        );
        Self {
            members: members.into_iter().map(|(json,)| json.0).collect(),
            agents: agents.into_iter().map(|(json,)| json.0).collect(),
            domains: all!(
                "SELECT id, visibility = 'organization' FROM domains WHERE org_id = $1 ORDER BY slug"
            ),
            own_spaces: all!(
                "SELECT id, coalesce(member_id, id), agent_id FROM spaces WHERE org_id = $1 AND kind <> 'domain' ORDER BY id"
            ),
            memberships: all!("SELECT group_id, member_id FROM group_members WHERE org_id = $1"),
            grants: all!(
                "SELECT domain_id, grantee_id, array_position('{reader,editor,owner}', role) FROM grants WHERE org_id = $1"
            ),
        }
    }
}

/// Ids are unique within an organization only, so every world can use the same ones.
fn id(kind: u8, number: u8) -> Uuid {
    Uuid::from_u128(u128::from(kind) << 8 | u128::from(number))
}

fn population(org: Uuid, rng: &mut StdRng) -> Vec<String> {
    let per_number = |n| {
        let (member, agent, group, domain) = (id(1, n), id(2, n), id(3, n), id(4, n));
        let (subject, hosted) = (id(5, n), id(2, 0));
        let role = ["member", "admin", "owner"].choose(rng).unwrap();
        format!(
            "INSERT INTO members (org_id, id, email, role, status, service_account, joined, deprovisioned)
                 VALUES ('{org}', '{member}', '{n}@x', '{role}', 'active', false, true, false);
             INSERT INTO agents (org_id, id, name, disabled, hosted, private_memory) VALUES ('{org}', '{agent}', 'a{n}', false, {n} = 0, {n} <> 0);
             INSERT INTO spaces (org_id, id, kind, agent_id, subject) VALUES ('{org}', '{subject}', 'subject', '{hosted}', 's{n}');
             INSERT INTO groups (org_id, id, name) VALUES ('{org}', '{group}', 'g{n}');
             INSERT INTO spaces (org_id, id, kind) VALUES ('{org}', '{domain}', 'domain');
             INSERT INTO domains (org_id, id, slug, name, visibility, labels) VALUES ('{org}', '{domain}', 'd{n}', 'd', 'restricted', '{{}}');
             INSERT INTO spaces (org_id, id, kind, member_id) VALUES ('{org}', gen_random_uuid(), 'private', '{member}')"
        )
    };
    let for_all = format!(
        "INSERT INTO spaces (org_id, id, kind, member_id, agent_id) SELECT org_id, gen_random_uuid(), 'runtime', m.id, a.id
             FROM members m JOIN agents a USING (org_id) WHERE org_id = '{org}' AND a.name IN ('a0', 'a1');
         INSERT INTO terms (org_id, space_id, term, passages) SELECT org_id, id, 'probe', 1 FROM spaces WHERE org_id = '{org}'"
    );
    (0..3).map(per_number).chain([for_all]).collect()
}

fn change(org: Uuid, rng: &mut StdRng) -> String {
    let [member, agent, group, domain] = [1, 2, 3, 4].map(|kind| id(kind, rng.random_range(0..3)));
    let role = ["reader", "editor", "owner"].choose(rng).unwrap();
    let grant = |column: &str, grantee: Uuid, role: &str| {
        format!(
            "INSERT INTO grants (org_id, domain_id, {column}, role) VALUES ('{org}', '{domain}', '{grantee}', '{role}')
             ON CONFLICT (org_id, domain_id, grantee_id) DO UPDATE SET role = '{role}'"
        )
    };
    let rarely = rng.random_bool(0.3);
    let change = match rng.random_range(0..19) {
        13 | 14 => format!(
            "UPDATE agents SET private_memory = NOT ({rarely} OR hosted) WHERE id = '{agent}'"
        ),
        0 | 1 => return grant("member_id", member, role),
        2 | 3 => return grant("group_id", group, role),
        4 | 5 => return grant("agent_id", agent, "reader"),
        6 => {
            return format!(
                "INSERT INTO group_members VALUES ('{org}', '{group}', '{member}') ON CONFLICT DO NOTHING"
            );
        }
        7 | 8 => format!(
            "DELETE FROM grants WHERE domain_id = '{domain}' AND grantee_id = '{}'",
            [member, agent, group].choose(rng).unwrap()
        ),
        9 => format!("DELETE FROM group_members WHERE member_id = '{member}'"),
        10 => format!(
            "UPDATE members SET status = '{}' WHERE id = '{member}'",
            if rarely { "suspended" } else { "active" }
        ),
        11 => format!("UPDATE agents SET disabled = {rarely} WHERE id = '{agent}'"),
        12 => format!(
            "UPDATE agents SET allowed_members = CASE WHEN {rarely} THEN ARRAY['{member}'::uuid] END WHERE id = '{agent}'"
        ),
        15..=17 => format!(
            "UPDATE agents SET memory = {} WHERE id = '{agent}'",
            ["NULL", r#"'{"write": "tool"}'"#, r#"'{"write": "disabled"}'"#].choose(rng).unwrap()
        ),
        _ => format!(
            "UPDATE domains SET visibility = '{}' WHERE id = '{domain}'",
            if rarely { "organization" } else { "restricted" }
        ),
    };
    format!("{change} AND org_id = '{org}'")
}

/// Tries to read, write and govern with plain SQL, and sees which of them touch a row.
async fn row_security(runtime: &mut PgConnection, caller: &Caller, space: &Space) -> [bool; 3] {
    let all_domains = [0, 1, 2].map(|n| id(4, n).to_string()).join(",");
    let (acting, id) = (caller.acting().unwrap(), space.id);
    let attempts = format!(
        "BEGIN; SELECT enter_organization('{}', '{}', '{}', nullif('{}', '')::uuid, '{}', '{}', '{}'), enter_space('{id}', true);
         WITH written AS (UPDATE terms SET passages = 2 RETURNING 1),
              managed AS (UPDATE domains SET name = 'x' WHERE id = '{id}' RETURNING 1)
         SELECT EXISTS (SELECT 1 FROM terms), EXISTS (SELECT 1 FROM written), {};
         SELECT enter_domains('{{{id},{all_domains}}}');
         WITH written AS (UPDATE terms SET passages = 3 RETURNING 1)
         SELECT EXISTS (SELECT 1 FROM terms WHERE space_id = '{id}'), EXISTS (SELECT 1 FROM written);
         ROLLBACK",
        caller.org,
        caller.actor_name(),
        acting.member,
        acting.agent.map(|id| id.to_string()).unwrap_or_default(),
        acting.audience,
        if acting.read_only { "read" } else { "write" },
        acting.reach,
        space.member_id.map_or("EXISTS (SELECT 1 FROM managed)", |_| "owned_space() IS NOT NULL"),
    );
    let rows = sqlx::raw_sql(AssertSqlSafe(attempts)).fetch_all(runtime).await.unwrap();
    let alone: [bool; 3] = [0, 1, 2].map(|column| sqlx::Row::get(&rows[1], column));
    let among_domains: [bool; 2] = [0, 1].map(|column| sqlx::Row::get(&rows[3], column));
    assert_eq!(among_domains, [alone[0] && space.member_id.is_none(), false], "{space:?}");
    alone
}

/// The domains, and the spaces of this caller, of a member and of a subject. An operator sees them all, so
/// row-level security has no part in casbin's facts.
async fn facts(store: &Store, org: Uuid, acting: Acting, other: &Member) -> Vec<Space> {
    let operator = Caller::new(OrgId(org), Actor::Operator);
    let load = store.transaction(&operator, Intent::Read, async |tx| {
        let mut others = tx.spaces(&Acting { member: other.id, ..acting }).await?;
        others.extend(tx.spaces(&Acting { member: id(5, 0).into(), ..acting }).await?);
        Ok(tx
            .spaces(&acting)
            .await?
            .into_iter()
            .chain(others.into_iter().filter(|space| space.member_id.is_some()))
            .collect())
    });
    load.await.unwrap()
}

#[tokio::test]
async fn casbin_row_security_and_the_reference_rule_agree() {
    let policy = Policy::load().await.unwrap();
    let runtime_url = shared().launch.admin(&["database-url", "--role", "runtime"]);
    let store = Store::connect(&runtime_url, 2).await.unwrap();
    let (mut database, mut runtime) =
        (shared().superuser().await, PgConnection::connect(&runtime_url).await.unwrap());
    let (mut seen, mut seen_by_subjects) = (HashSet::new(), HashSet::new());

    for seed in 0..5 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let org: Uuid = Org::new().id.parse().unwrap();
        let mut script = population(org, rng);
        for _ in 0..6 {
            script.extend((0..8).map(|_| change(org, rng)));
            sqlx::raw_sql(AssertSqlSafe(std::mem::take(&mut script).join(";")))
                .execute(&mut database)
                .await
                .unwrap();
            let world = World::load(&mut database, org).await;

            let (subject, hosted) = (id(5, rng.random_range(0..3)), &world.agents[0]);
            let acting = Acting::subject(subject.into(), hosted);
            let caller = Caller::new(OrgId(org), Actor::Member(acting));
            for space in facts(&store, org, acting, &world.members[0]).await {
                let reference = world.subject_reference(subject, hosted, space.id.0);
                let casbin = [Action::Read, Action::Write, Action::Inspect]
                    .map(|action| policy.allows(&caller, action, &space).unwrap());
                let postgres = row_security(&mut runtime, &caller, &space).await;
                assert_eq!(
                    (casbin, postgres),
                    (reference, reference),
                    "seed {seed}: {acting:?} on {space:?}"
                );
                seen_by_subjects.insert((space.kind.to_string(), reference));
            }

            for member in &world.members[..3] {
                for agent in [None].into_iter().chain(world.agents.iter().map(Some)) {
                    let audience = if agent.is_some() && rng.random_bool(0.25) {
                        Audience::Organization
                    } else {
                        Audience::Member
                    };
                    let mut acting = Acting {
                        audience,
                        read_only: rng.random_bool(0.2),
                        ..Acting::new(member, agent)
                    };
                    // As for a token that was issued without private memory.
                    if agent.is_some_and(|agent| !agent.hosted) && rng.random_bool(0.2) {
                        acting.reach = Reach::Runtime;
                    }
                    let caller = Caller::new(OrgId(org), Actor::Member(acting));
                    for space in
                        facts(&store, org, acting, world.members[..3].choose(rng).unwrap()).await
                    {
                        let (reference, third) =
                            match world.domains.iter().find(|domain| domain.0 == space.id.0) {
                                Some(&domain) => (
                                    world.reference(member, agent, &acting, domain),
                                    Action::Manage,
                                ),
                                None => (
                                    world.own_reference(member, agent, &acting, space.id.0),
                                    Action::Inspect,
                                ),
                            };
                        let casbin = [Action::Read, Action::Write, third]
                            .map(|action| policy.allows(&caller, action, &space).unwrap());
                        let postgres = row_security(&mut runtime, &caller, &space).await;
                        assert_eq!(
                            (casbin, postgres),
                            (reference, reference),
                            "seed {seed}: {acting:?} on {space:?}"
                        );
                        seen.insert((agent.is_some(), space.kind.to_string(), reference));
                    }
                }
            }
        }
    }
    assert_eq!(
        (seen.len(), seen_by_subjects.len()),
        (26, 9),
        "every possible outcome came up, for people, agents and subjects, in every kind of space"
    );
}
