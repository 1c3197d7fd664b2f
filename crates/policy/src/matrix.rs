//! Prints the policy's answers, so that a change to the rules shows as a readable diff.

use std::fmt::Write;

use cairn_core::{
    Acting, Actor, AgentId, Audience, Caller, CredentialId, Host, MemberId, OrgId, Reach, SpaceId,
    Standing,
    directory::Role,
    domain::DomainRole,
    space::{Space, SpaceKind},
};

use crate::{Action, Policy, Resource};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../policies/matrix.txt");
const ACTIONS: [Action; 8] = [
    Action::Read,
    Action::Write,
    Action::Review,
    Action::Manage,
    Action::Appoint,
    Action::Inspect,
    Action::Run,
    Action::Host,
];

const READER: Option<DomainRole> = Some(DomainRole::Reader);
const EDITOR: Option<DomainRole> = Some(DomainRole::Editor);
const OWNER: Option<DomainRole> = Some(DomainRole::Owner);

#[derive(Clone, Copy)]
enum Via {
    Person,
    /// With what it holds on the resource, the memory that it is given, and whom it speaks to.
    Agent(Option<DomainRole>, Reach, Audience),
    /// With what it holds on a subject's space.
    Application(Option<DomainRole>),
}

const OF_MEMBERS: [(&str, Via); 9] = [
    ("in person", Via::Person),
    ("agent", Via::Agent(None, Reach::Private, Audience::Member)),
    ("granted agent", Via::Agent(READER, Reach::Private, Audience::Member)),
    ("agent, for organization", Via::Agent(None, Reach::Private, Audience::Organization)),
    ("granted agent, for organization", Via::Agent(READER, Reach::Private, Audience::Organization)),
    ("granted agent, own memory only", Via::Agent(READER, Reach::Runtime, Audience::Member)),
    ("hosted run", Via::Agent(None, Reach::Hosted, Audience::Member)),
    ("granted hosted run", Via::Agent(READER, Reach::Hosted, Audience::Member)),
    ("hosted run that may write", Via::Agent(EDITOR, Reach::Hosted, Audience::Member)),
];
const OF_NO_MEMBER: [(&str, Via); 5] = [
    ("subject's run", Via::Agent(None, Reach::Subject, Audience::Member)),
    ("granted subject's run", Via::Agent(READER, Reach::Subject, Audience::Member)),
    ("subject's run that may write", Via::Agent(EDITOR, Reach::Subject, Audience::Member)),
    ("another application", Via::Application(None)),
    ("its application", Via::Application(OWNER)),
];

fn is_personal(kind: SpaceKind) -> bool {
    matches!(kind, SpaceKind::Private | SpaceKind::Runtime | SpaceKind::Subject)
}

fn row(
    policy: &Policy,
    role: Option<Role>,
    (name, via): (&str, Via),
    space: Option<(SpaceKind, Option<DomainRole>)>,
) -> String {
    let (member, agent) = (MemberId::generate(), AgentId::generate());
    let person = Acting {
        member,
        role: role.unwrap_or(Role::Member),
        agent: None,
        reach: Reach::Private,
        runtime_grant: None,
        standing: Standing::Active,
        audience: Audience::Member,
        read_only: false,
        disabled_tools: Default::default(),
        credential: None,
    };
    let (actor, agent_grant) = match via {
        Via::Person => (Actor::Member(person), None),
        Via::Agent(grant, reach, audience) => {
            (Actor::Member(Acting { agent: Some(agent), reach, audience, ..person }), grant)
        }
        Via::Application(grant) => {
            (Actor::Host(Host { agent, credential: CredentialId::generate() }), grant)
        }
    };
    let facts = space.map(|(kind, grant)| Space {
        id: SpaceId::generate(),
        kind,
        member_id: is_personal(kind).then(|| grant.map_or_else(MemberId::generate, |_| member)),
        member_grants: Vec::from_iter(grant),
        agent_grant,
    });
    let resource = facts.as_ref().map_or(Resource::Organization, Resource::Space);
    let caller = Caller::new(OrgId::generate(), actor);
    let allowed = ACTIONS
        .into_iter()
        .filter(|&action| policy.decide(&caller, action, resource).unwrap().allowed);
    let allowed = allowed.map(Action::as_str).collect::<Vec<_>>().join(" ");

    let (kind, grant) =
        space.map_or(("organization", None), |(kind, grant)| (kind.as_str(), grant));
    format!(
        "{kind:18}{:7}{:7}{name:33}{}",
        role.map_or("-", Role::as_str),
        grant.map_or("-", DomainRole::as_str),
        if allowed.is_empty() { "-" } else { &allowed }
    )
}

#[tokio::test]
async fn the_committed_matrix_is_what_the_policy_answers() {
    let policy = Policy::load().await.unwrap();
    let spaces = SpaceKind::ALL.iter().flat_map(|&kind| {
        let grants: &[_] =
            if is_personal(kind) { &[None, OWNER] } else { &[None, READER, EDITOR, OWNER] };
        grants.iter().map(move |&grant| Some((kind, grant)))
    });

    let mut matrix = format!(
        "# Written by `UPDATE=1 cargo test -p cairn-policy`.\n{:18}{:7}{:7}{:33}allowed\n",
        "resource", "role", "grant", "through"
    );
    for space in spaces.chain([None]) {
        matrix.push('\n');
        let members = Role::ALL.iter().flat_map(|&role| OF_MEMBERS.map(|via| (Some(role), via)));
        // An agent's grant on a domain is only ever a reader's.
        let can_be = |(_, (_, via)): &(_, (_, Via))| {
            !matches!(via, Via::Agent(EDITOR, ..))
                || space.is_some_and(|(kind, _)| is_personal(kind))
        };
        for (role, via) in members.chain(OF_NO_MEMBER.map(|via| (None, via))).filter(can_be) {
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
