use std::time::Duration;

use cairn_core::{Error, Result};
use cairn_store::Overrun;

/// A full quota clears only when someone acts, so there is no use in asking again soon.
const RETRY_AFTER: Duration = Duration::from_hours(1);

pub(super) fn enforce_quota(overrun: Overrun) -> Result<()> {
    let message = match overrun {
        Overrun { space: true, .. } => {
            "this space's storage quota is used up; erase something, or ask an admin to raise it"
        }
        Overrun { organization: true, .. } => {
            "the organization's storage quota is used up; erase something, or ask the operator to raise it"
        }
        _ => return Ok(()),
    };
    Err(Error::Throttled {
        code: "quota_exceeded",
        message: message.into(),
        retry_after: RETRY_AFTER,
    })
}
