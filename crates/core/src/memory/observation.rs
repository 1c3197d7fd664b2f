//! Dated notes under a memory, which are added and removed singly.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::Memory;
use crate::{ObservationId, Result, Timestamp, input, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Observation {
    pub id: ObservationId,
    pub text: String,
    pub observed_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewObservation {
    /// Up to 2,000 bytes.
    pub text: String,
    /// Default: now.
    #[serde(default, deserialize_with = "input::time")]
    pub observed_at: Option<DateTime<Utc>>,
}

impl Memory {
    pub(super) fn observe(
        &mut self,
        field: &str,
        new: Vec<NewObservation>,
        now: Timestamp,
    ) -> Result<()> {
        input::at_most(field, &new, limits::OBSERVATIONS.saturating_sub(self.observations.len()))?;
        for (index, one) in new.into_iter().enumerate() {
            self.observations.push(Observation {
                id: ObservationId::generate(),
                text: input::text(
                    &format!("{field}[{index}].text"),
                    &one.text,
                    limits::OBSERVATION_BYTES,
                )?,
                observed_at: one.observed_at.unwrap_or(now),
            });
        }
        self.observations.sort_by_key(|observation| observation.observed_at);
        Ok(())
    }

    /// The text, and under it the observations, newest first.
    pub fn text_with_observations(&self) -> String {
        self.observations.iter().rev().fold(self.text.clone(), |text, observation| {
            format!("{text}\n- {}: {}", observation.observed_at.date_naive(), observation.text)
        })
    }
}
