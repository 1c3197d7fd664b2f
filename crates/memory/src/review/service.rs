use std::sync::Arc;

use crate::{lifecycle::Uses, space::Spaces};

/// A person's queue and their decisions on it.
pub struct Reviews {
    pub(super) spaces: Spaces,
    pub(super) uses: Arc<Uses>,
}

impl Reviews {
    pub(crate) fn new(spaces: Spaces, uses: Arc<Uses>) -> Self {
        Self { spaces, uses }
    }
}
