//! Several changes in one request, each of which succeeds or fails alone.

use cairn_core::{
    Caller, Error, Result, limits,
    memory::{Forgotten, Memory, Operation, Updated},
    space::{Locator, SpaceName},
};
use cairn_policy::Action;

use crate::Memories;

pub enum Outcome {
    Created(Memory),
    Updated(Updated),
    Forgotten(Forgotten),
}

impl Memories {
    /// Works through the items in order. One that could not be read keeps its error.
    pub async fn apply_each(
        &self,
        caller: &Caller,
        space: &SpaceName,
        items: Vec<Result<Operation>>,
        idempotency_key: Option<&str>,
    ) -> Result<Vec<Result<Outcome>>> {
        self.open(caller, Locator::Own(space), Action::Write).await?.commit().await?;
        if !(1..=limits::BATCH_ITEMS).contains(&items.len()) {
            return Err(Error::invalid(
                "items",
                format!("must hold 1 to {} operations", limits::BATCH_ITEMS),
            ));
        }
        let mut outcomes = Vec::new();
        for (index, item) in items.into_iter().enumerate() {
            let key = idempotency_key.map(|key| format!("{key}/{index}"));
            let outcome = async {
                Ok(match item? {
                    Operation::Create(new) => Outcome::Created(
                        self.store(caller, space, new, key.as_deref()).await?.value,
                    ),
                    Operation::Update { id, patch } => {
                        Outcome::Updated(self.update(caller, space, id, patch).await?)
                    }
                    Operation::Delete { id } => {
                        Outcome::Forgotten(self.forget(caller, space, id, false).await?)
                    }
                })
            };
            outcomes.push(outcome.await);
        }
        Ok(outcomes)
    }
}
