use cairn_store::Organizations;

use crate::space::Spaces;

/// Domains, with their grants, documents and proposals.
pub struct Domains {
    pub(super) spaces: Spaces,
    pub(super) organizations: Organizations,
}

impl Domains {
    pub(crate) fn new(spaces: Spaces, organizations: Organizations) -> Self {
        Self { spaces, organizations }
    }
}
