use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    MemberId,
    text_enum::{open, text_enum},
};

text_enum! {
    Role { Member = "member", Admin = "admin", Owner = "owner" }
}

text_enum! {
    /// Only an active member has any access.
    MemberStatus {
        Invited = "invited",
        Active = "active",
        Suspended = "suspended",
        Removed = "removed",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct Member {
    pub id: MemberId,
    pub email: String,
    #[serde(deserialize_with = "open")]
    pub role: Role,
    #[serde(deserialize_with = "open")]
    pub status: MemberStatus,
    pub created_at: DateTime<Utc>,
}
