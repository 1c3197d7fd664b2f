//! One recall, over a memory and perhaps the domains too.

use std::pin::Pin;

use cairn_core::{
    Caller, MemoryId, Result,
    audit::NewEvent,
    recall::{Recall, RecallRequest},
    space::SpaceName,
};
use cairn_policy::Action;

use super::service::Briefings;
use crate::{
    domains::{note_given, to_read},
    memories::{relative_levels, relatives},
    recall::Query,
    space::Access,
};

impl Briefings {
    /// An `async fn` is compiled in the crate that awaits it, and the gateway is optimized less than this one.
    pub fn recall<'a>(
        &'a self,
        caller: &'a Caller,
        space: &'a SpaceName,
        request: RecallRequest,
    ) -> Pin<Box<dyn Future<Output = Result<Recall>> + Send + 'a>> {
        Box::pin(self.recall_in(caller, space, request))
    }

    async fn recall_in(
        &self,
        caller: &Caller,
        space: &SpaceName,
        request: RecallRequest,
    ) -> Result<Recall> {
        let (related, only_browsing) =
            (relative_levels(request.related)?, request.reinforce == Some(false));
        let domains = match request.knowledge {
            Some(true) => {
                self.spaces
                    .visit(caller, async |visit| {
                        self.spaces.readable_domains(visit.last_entered()).await
                    })
                    .await?
            }
            _ => Vec::new(),
        };
        // The search concludes in the space that comes last.
        let within = Vec::from_iter(to_read(&domains).chain([Access::own(space, Action::Read)]));
        self.searcher
            .search(caller, &within, Query::new(request)?, async |tx, query, found| {
                let mut recall = found.answer(query, &domains);
                let own =
                    Vec::from_iter(recall.items.iter_mut().filter(|item| item.domain.is_none()));
                let ids: Vec<MemoryId> = own.iter().map(|item| item.id).collect();
                for (item, relatives) in own.into_iter().zip(relatives(tx, &ids, related).await?) {
                    item.related = Some(relatives);
                }
                let mut event =
                    NewEvent::new("memory.recall").in_space(tx.space()).giving(&recall.items);
                if only_browsing {
                    event.detail["reinforce"] = false.into();
                }
                tx.record(event);
                note_given(tx, "document.search", &domains, &recall.items);
                if !ids.is_empty() {
                    self.uses.note_recall(caller.org, tx.space());
                }
                Ok(recall)
            })
            .await
    }
}
