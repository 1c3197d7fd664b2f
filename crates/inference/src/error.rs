use std::time::Duration;

/// Messages are logged and stored, so they never repeat a text or a provider's reply to one.
#[derive(Debug, thiserror::Error)]
pub enum EmbedError {
    /// No text would have fared better.
    #[error("the embedder is unavailable: {cause}")]
    Unavailable { cause: String, retry_after: Option<Duration> },
    #[error("embedding failed: {0}")]
    Failed(String),
}

impl EmbedError {
    pub(crate) fn unavailable(cause: impl ToString) -> Self {
        Self::Unavailable { cause: cause.to_string(), retry_after: None }
    }

    pub fn may_be_the_input(&self) -> bool {
        matches!(self, Self::Failed(_))
    }

    pub fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Unavailable { retry_after, .. } => *retry_after,
            Self::Failed(_) => None,
        }
    }
}
