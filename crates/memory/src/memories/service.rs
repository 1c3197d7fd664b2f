use crate::space::Spaces;

/// Stores, changes and reads memories.
pub struct Memories {
    pub(super) spaces: Spaces,
}

impl Memories {
    pub(crate) fn new(spaces: Spaces) -> Self {
        Self { spaces }
    }
}
