//! A database that has gone back in time must not bring back what was erased or taken away since.

use std::collections::HashSet;

use cairn_core::{
    Caller, OrgId, Result,
    audit::NewEvent,
    journal::{Entry, Withdrawal},
};
use cairn_store::{Copied, Journal};
use serde_json::json;

use super::erasure::{Eraser, Replayed};

#[derive(Default)]
pub struct Reapplied {
    pub erasures: usize,
    pub revocations: usize,
    /// Erasures that a legal hold in the restored database forbids.
    pub held: usize,
}

/// What a lost master key took with it.
#[derive(Default)]
pub struct Lost {
    pub conversations: i64,
    pub source_tokens: i64,
}

impl Eraser {
    /// Applies what these journals list and the database does not, oldest first. It can be repeated.
    pub async fn reapply(&self, journals: &[Journal]) -> Result<Reapplied> {
        let mut done = Reapplied::default();
        for organization in self.organizations.all().await? {
            self.reapply_in(organization.id, journals, &mut done).await?;
        }
        Ok(done)
    }

    /// Brings the journal and the database into step, whichever is behind.
    pub async fn keep_journal(&self, journal: &Journal) -> Result<()> {
        journal.create()?;
        for org in self.organizations.all().await?.into_iter().map(|organization| organization.id) {
            if self.organizations.copy_to(journal, org).await? == Copied::FileIsAhead {
                tracing::warn!(%org, "the database has gone back in time; applying the journal to it");
                self.reapply_in(org, std::slice::from_ref(journal), &mut Reapplied::default())
                    .await?;
                // The two may each have had entries that the other lacked.
                journal.remove(org).await?;
                self.organizations.copy_to(journal, org).await?;
            }
        }
        Ok(())
    }

    /// Drops the texts and tokens that were encrypted under keys which can no longer be opened.
    pub async fn drop_what_is_sealed(&self) -> Result<Lost> {
        let mut lost = Lost::default();
        for org in self.organizations.all().await?.into_iter().map(|organization| organization.id) {
            for space in self
                .organizations
                .read(&Caller::cairn(org), None, async |tx| tx.every_space().await)
                .await?
            {
                let space = self.spaces.background(org, space);
                let (conversations, source_tokens) =
                    space.write_beside(async |tx| tx.drop_what_is_sealed().await).await?;
                lost.conversations += conversations;
                lost.source_tokens += source_tokens;
            }
        }
        Ok(lost)
    }

    async fn reapply_in(
        &self,
        org: OrgId,
        journals: &[Journal],
        done: &mut Reapplied,
    ) -> Result<()> {
        let mut entries = Vec::new();
        for journal in journals {
            entries.extend(journal.entries(org).await?);
        }
        entries.sort_by_key(|entry| entry.at);
        let ids = Vec::from_iter(entries.iter().map(|entry| entry.id));
        let cairn = Caller::cairn(org);
        let known =
            self.organizations.read(&cairn, None, async |tx| tx.journaled_among(&ids).await);
        let mut known: HashSet<_> = known.await?.into_iter().collect();
        for entry in entries.into_iter().filter(|entry| known.insert(entry.id)) {
            match &entry.withdrawal {
                Withdrawal::Content { receipt } => match self.replay(receipt.clone()).await? {
                    Replayed::Held => done.held += 1,
                    _ => done.erasures += 1,
                },
                _ => done.revocations += 1,
            }
            self.withdraw_again(org, entry).await?;
        }
        Ok(())
    }

    async fn withdraw_again(&self, org: OrgId, entry: Entry) -> Result<()> {
        self.organizations
            .as_cairn(org, async |tx| {
                tx.allow_erasure().await?;
                tx.withdraw_again(&entry.withdrawal).await?;
                let detail = json!({ "withdrawn": json!(entry)["withdrawn"], "at": entry.at });
                tx.record(NewEvent::new("journal.apply").on(entry.id).with(detail));
                tx.keep_in_journal(entry);
                Ok(())
            })
            .await
    }
}
