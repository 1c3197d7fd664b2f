//! Whether a credential, and whoever it stands for, may still act.

use cairn_core::{Acting, Error, Reach, Result, Standing, directory::CredentialKind};
use cairn_store::Holder;

pub(crate) fn still_valid(holder: Option<Holder>) -> Result<Holder> {
    let holder = holder.ok_or_else(unknown)?;
    let why = match holder.kind {
        CredentialKind::Invitation | CredentialKind::Recovery if holder.revoked => {
            "the link has been used or replaced"
        }
        _ if holder.revoked => "the token has been revoked",
        _ if holder.expired => "the token has expired",
        _ => return Ok(holder),
    };
    Err(Error::unauthenticated(why))
}

pub(crate) fn acting_of(holder: &Holder) -> Result<Acting> {
    let client = holder.client_id.as_ref().zip(holder.agent.as_ref());
    if client.is_some_and(|(client, agent)| !agent.admits_oauth_client(client)) {
        return Err(Error::unauthenticated("the agent no longer admits this client"));
    }
    let acting = in_good_standing(Acting::new(&holder.member, holder.agent.as_ref()))?;
    if holder.sign_in_is_due && !holder.member.service_account {
        return Err(Error::unauthenticated(
            "its member has not signed in for too long; it works again once they sign in to the console",
        ));
    }
    let reach = if holder.private_memory { acting.reach } else { Reach::Runtime };
    Ok(Acting { audience: holder.audience, read_only: holder.read_only, reach, ..acting })
}

/// For a credential that a member holds.
pub(crate) fn in_good_standing(acting: Acting) -> Result<Acting> {
    if acting.is_hosted() {
        return Err(Error::unauthenticated(
            "the agent is hosted, so only its application acts as it",
        ));
    }
    check_standing(&acting).map(|()| acting)
}

pub(super) fn check_standing(acting: &Acting) -> Result<()> {
    Err(Error::unauthenticated(match acting.standing {
        Standing::Active => return Ok(()),
        Standing::AgentDisabled => "the agent is disabled",
        Standing::AgentNotAllowed => "the member is not among those who may use this agent",
        _ => "the member is not active",
    }))
}

pub(super) fn unknown() -> Error {
    Error::unauthenticated("the token is not known")
}
