use std::time::Duration;

/// Messages are logged and stored, so they never repeat a text or a provider's reply to one.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ModelError {
    /// No text would have fared better.
    #[error("the model is unavailable: {cause}")]
    Unavailable { cause: String, retry_after: Option<Duration> },
    /// Nor would waiting help: someone has to act.
    #[error("the model's endpoint refuses: {0}")]
    Refused(String),
    #[error("the text is longer than the model reads")]
    TooLong,
    #[error("the model failed: {0}")]
    Failed(String),
}

impl ModelError {
    pub(crate) fn unavailable(cause: impl ToString) -> Self {
        Self::Unavailable { cause: cause.to_string(), retry_after: None }
    }

    pub fn may_be_the_input(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::TooLong)
    }

    pub fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Unavailable { retry_after, .. } => *retry_after,
            _ => None,
        }
    }
}
