use cairn_core::Host;

use crate::Decision;

impl Decision {
    /// The reason, as a sentence for people.
    pub fn explanation(&self) -> &'static str {
        match self.reason.as_str() {
            "member_inactive" => "the member is not active",
            "agent_disabled" => "the agent is disabled",
            "agent_not_allowed" => "the member is not among those who may use this agent",
            "read_only_credential" => "this credential is read-only",
            "organization_visible" => "everyone in the organization may read this domain",
            "organization_audience" => {
                "a run for the whole organization can only read organization-visible domains"
            }
            "runtime_memory_disabled" => "the agent's memory settings do not allow this",
            "no_private_memory" => {
                "this agent is not given private memory; name no space, and it uses its own"
            }
            "runs_only" => Host::RUNS_ONLY,
            "applications_only" => "this needs a hosted agent's credential",
            "nested_run" => "a run cannot start another",
            "subject" => {
                "a run for a subject has only its own memory, and the domains granted to the agent"
            }
            "member_grant" => "the member holds a grant",
            "both_grants" => "the agent and the member each hold a grant",
            "no_agent_grant" => "the member holds a grant, but the agent does not",
            "no_member_grant" => "the member holds no grant, directly or through a group",
            "person_only" => "only a person can do this, not an agent",
            "provisioning_only" => "a SCIM token can only provision members and groups",
            "not_an_editor" => "this needs an editor or an owner of the domain",
            "not_a_domain_owner" => "this needs an owner of the domain",
            "not_an_admin" => "this needs an admin of the organization",
            "not_an_owner" => "this needs an owner of the organization",
            _ if self.allowed => "the policy allows this",
            _ => "no rule allows this",
        }
    }
}
