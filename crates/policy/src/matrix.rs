//! Prints the policy's answers, so that a change to the rules shows as a readable diff.

use std::fmt::Write;

use cairn_core::{
    Acting, Actor, AgentId, Audience, Caller, MemberId, OrgId, SpaceId, Standing,
    directory::Role,
    domain::DomainRole,
    space::{Space, SpaceKind},
};

use crate::{Action, Policy, Resource};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../policies/matrix.txt");
const ACTIONS: [Action; 7] = [
    Action::Read,
    Action::Write,
    Action::Review,
    Action::Manage,
    Action::Appoint,
    Action::Inspect,
    Action::Run,
];

/// A name, and what that caller's agent holds and whom it speaks to. A person has no agent.
type Via = (&'static str, Option<(Option<DomainRole>, Audience)>);

const VIAS: [Via; 5] = [
    ("in person", None),
    ("agent", Some((None, Audience::Member))),
    ("granted agent", Some((Some(DomainRole::Reader), Audience::Member))),
    ("agent, for organization", Some((None, Audience::Organization))),
    ("granted agent, for organization", Some((Some(DomainRole::Reader), Audience::Organization))),
];

fn row(
    policy: &Policy,
    role: Role,
    (via, agent): Via,
    space: Option<(SpaceKind, Option<DomainRole>)>,
) -> String {
    let member = MemberId::generate();
    let acting = Acting {
        member,
        role,
        agent: agent.map(|_| AgentId::generate()),
        standing: Standing::Active,
        audience: agent.map_or(Audience::Member, |(_, audience)| audience),
        read_only: false,
        disabled_tools: Default::default(),
        credential: None,
    };
    let facts = space.map(|(kind, grant)| Space {
        id: SpaceId::generate(),
        kind,
        member_id: matches!(kind, SpaceKind::Private | SpaceKind::Runtime)
            .then(|| grant.map_or_else(MemberId::generate, |_| member)),
        member_grants: Vec::from_iter(grant),
        agent_grant: agent.and_then(|(grant, _)| grant),
    });
    let resource = facts.as_ref().map_or(Resource::Organization, Resource::Space);
    let caller = Caller::new(OrgId::generate(), Actor::Member(acting));
    let allowed = ACTIONS
        .into_iter()
        .filter(|&action| policy.decide(&caller, action, resource).unwrap().allowed);
    let allowed = allowed.map(Action::as_str).collect::<Vec<_>>().join(" ");

    let (kind, grant) =
        space.map_or(("organization", None), |(kind, grant)| (kind.as_str(), grant));
    format!(
        "{kind:18}{role:7}{:7}{via:33}{}",
        grant.map_or("-", DomainRole::as_str),
        if allowed.is_empty() { "-" } else { &allowed }
    )
}

#[tokio::test]
async fn the_committed_matrix_is_what_the_policy_answers() {
    let policy = Policy::load().await.unwrap();
    let own = [None, Some(DomainRole::Owner)];
    let any = [None, Some(DomainRole::Reader), Some(DomainRole::Editor), Some(DomainRole::Owner)];
    let spaces = SpaceKind::ALL.iter().flat_map(|&kind| {
        let grants = if matches!(kind, SpaceKind::Private | SpaceKind::Runtime) {
            &own[..]
        } else {
            &any[..]
        };
        grants.iter().map(move |&grant| Some((kind, grant)))
    });

    let mut matrix = format!(
        "# Written by `UPDATE=1 cargo test -p cairn-policy`.\n{:18}{:7}{:7}{:33}allowed\n",
        "resource", "role", "grant", "through"
    );
    for space in spaces.chain([None]) {
        matrix.push('\n');
        for (&role, via) in Role::ALL.iter().flat_map(|role| VIAS.map(|via| (role, via))) {
            writeln!(matrix, "{}", row(&policy, role, via, space)).unwrap();
        }
    }
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(FILE, &matrix).unwrap();
    }
    assert!(
        std::fs::read_to_string(FILE).unwrap() == matrix,
        "the policy has changed; run with UPDATE=1 and read the diff"
    );
}
