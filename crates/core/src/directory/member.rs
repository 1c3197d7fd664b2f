use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    MemberId, input,
    text_enum::{open, text_enum},
};

text_enum! {
    Role { Member = "member", Admin = "admin", Owner = "owner" }
}

text_enum! {
    /// Only an active member has any access. A suspension can be lifted; a removal cannot.
    MemberStatus {
        Invited = "invited",
        Active = "active",
        Suspended = "suspended",
        Removed = "removed",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Member {
    pub id: MemberId,
    pub email: String,
    pub name: Option<String>,
    #[serde(deserialize_with = "open")]
    pub role: Role,
    #[serde(deserialize_with = "open")]
    pub status: MemberStatus,
    /// No person signs in as it, and admins issue its tokens.
    pub service_account: bool,
    pub external_id: Option<String>,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct MemberPatch {
    #[serde(deserialize_with = "input::nullable", skip_serializing_if = "Option::is_none")]
    pub name: Option<Option<String>>,
    pub role: Option<Role>,
    /// `suspended`, or `active` to lift that.
    pub status: Option<MemberStatus>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewInvitation {
    pub email: String,
    pub name: Option<String>,
    /// Default: member.
    pub role: Option<Role>,
    /// Their value of the provider's binding claim. With it they can sign in without the link.
    pub external_id: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Invitation {
    pub member: Member,
    pub link: OneTimeLink,
}

/// Whoever opens it first is signed in as the member. It is shown this once.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OneTimeLink {
    pub url: String,
    pub expires_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewServiceAccount {
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct HandOver {
    /// The member who becomes an owner of every domain that the leaver owns.
    pub to: MemberId,
}
