//! Linking memories.

use cairn_core::{
    Caller, Error, MemoryId, Result,
    audit::NewEvent,
    limits,
    memory::Link,
    space::{Locator, SpaceName},
};
use cairn_policy::Action;
use cairn_store::SpaceTx;

use crate::{Memories, revising::Revising};

/// Names a link.
#[derive(Clone, Copy)]
pub struct Between<'a> {
    pub from: MemoryId,
    pub relation: &'a str,
    pub to: MemoryId,
}

impl Memories {
    pub async fn links(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: MemoryId,
    ) -> Result<Vec<Link>> {
        links_of(&mut self.open(caller, Locator::Own(space), Action::Read).await?, id).await
    }

    /// Making a link again changes nothing.
    pub async fn link(
        &self,
        caller: &Caller,
        space: &SpaceName,
        between: Between<'_>,
    ) -> Result<Link> {
        let Revising { mut tx, author, .. } =
            self.lock(caller, Locator::Own(space), Action::Write).await?;
        let link = Link::new(between.from, between.relation, between.to, author)?;
        for end in [link.from_id, link.to_id] {
            let links = links_of(&mut tx, end).await?;
            if let Some(made) = links.iter().find(|made| same(made, &link)) {
                return Ok(made.clone());
            }
            if links.len() >= limits::LINKS {
                let message = format!("a memory can have {} links", limits::LINKS);
                return Err(Error::conflict("too_many_links", message));
            }
        }
        tx.insert_links(std::slice::from_ref(&link)).await?;
        let event = NewEvent::new("memory.link").in_space(tx.space()).on(link.from_id.0);
        tx.record(event).await?;
        tx.commit().await?;
        Ok(link)
    }

    pub async fn unlink(
        &self,
        caller: &Caller,
        space: &SpaceName,
        between: Between<'_>,
    ) -> Result<()> {
        let Revising { mut tx, author, .. } =
            self.lock(caller, Locator::Own(space), Action::Write).await?;
        let named = Link::new(between.from, between.relation, between.to, author)?;
        let links = links_of(&mut tx, named.from_id).await?;
        let link = links.iter().find(|link| same(link, &named)).ok_or(Error::NotFound("link"))?;
        link.check_removal(author)?;
        tx.delete_link(link).await?;
        let event = NewEvent::new("memory.unlink").in_space(tx.space()).on(link.from_id.0);
        tx.record(event).await?;
        tx.commit().await
    }
}

async fn links_of(tx: &mut SpaceTx, id: MemoryId) -> Result<Vec<Link>> {
    let memory = tx.memory(id).await?.filter(|memory| memory.forgotten_at.is_none());
    tx.links(memory.ok_or(Error::NotFound("memory"))?.id).await
}

fn same(a: &Link, b: &Link) -> bool {
    (a.from_id, &a.relation, a.to_id) == (b.from_id, &b.relation, b.to_id)
}
