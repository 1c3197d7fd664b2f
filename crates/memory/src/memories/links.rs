//! Linking memories, and following the links to a memory's relatives.

use cairn_core::{
    Caller, Error, MemoryId, Result,
    audit::NewEvent,
    input, limits,
    memory::{Link, Relative, Relatives},
    space::SpaceName,
};
use cairn_policy::Action;
use cairn_store::SpaceTx;

use super::service::Memories;
use crate::space::Access;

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
        self.spaces
            .read(caller, Access::own(space, Action::Read), async |tx| links_of(tx, id).await)
            .await
    }

    /// Making a link again changes nothing.
    pub async fn link(
        &self,
        caller: &Caller,
        space: &SpaceName,
        between: Between<'_>,
    ) -> Result<Link> {
        self.spaces
            .write(caller, Access::own(space, Action::Write), async |space| {
                let (tx, author) = (&mut *space.tx, space.author);
                let link = Link::new(between.from, between.relation, between.to, author)?;
                for end in [link.from_id, link.to_id] {
                    let links = links_of(tx, end).await?;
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
                tx.record(event);
                Ok(link)
            })
            .await
    }

    pub async fn unlink(
        &self,
        caller: &Caller,
        space: &SpaceName,
        between: Between<'_>,
    ) -> Result<()> {
        self.spaces
            .write(caller, Access::own(space, Action::Write), async |space| {
                let (tx, author) = (&mut *space.tx, space.author);
                let named = Link::new(between.from, between.relation, between.to, author)?;
                let links = links_of(tx, named.from_id).await?;
                let link =
                    links.iter().find(|link| same(link, &named)).ok_or(Error::NotFound("link"))?;
                link.check_removal(author)?;
                tx.delete_link(link).await?;
                let event = NewEvent::new("memory.unlink").in_space(tx.space()).on(link.from_id.0);
                tx.record(event);
                Ok(())
            })
            .await
    }
}

async fn links_of(tx: &mut SpaceTx, id: MemoryId) -> Result<Vec<Link>> {
    let memory = tx.unforgotten(id).await?;
    tx.links(memory.ok_or(Error::NotFound("memory"))?.id).await
}

fn same(a: &Link, b: &Link) -> bool {
    (a.from_id, &a.relation, a.to_id) == (b.from_id, &b.relation, b.to_id)
}

pub(crate) fn relative_levels(related: Option<u32>) -> Result<u32> {
    input::within("related", related.unwrap_or(0), 0..=limits::RELATIVE_LEVELS)
}

/// Those of each of these memories, in order. With no levels, the list is empty.
pub(crate) async fn relatives(
    tx: &mut SpaceTx,
    roots: &[MemoryId],
    levels: u32,
) -> Result<Vec<Relatives>> {
    if levels == 0 {
        return Ok(Vec::new());
    }
    let ancestors = kin(tx, roots, levels, true).await?;
    let descendants = kin(tx, roots, levels, false).await?;
    let bounded = |(mut ancestors, mut descendants): (Vec<Relative>, Vec<Relative>)| {
        let truncated = ancestors.len().max(descendants.len()) > limits::RELATIVES;
        ancestors.truncate(limits::RELATIVES);
        descendants.truncate(limits::RELATIVES);
        Relatives { ancestors, descendants, truncated }
    };
    Ok(ancestors.into_iter().zip(descendants).map(bounded).collect())
}

/// Each relative is given once, at its least distance, and at most one more than is shown.
async fn kin(
    tx: &mut SpaceTx,
    roots: &[MemoryId],
    levels: u32,
    upwards: bool,
) -> Result<Vec<Vec<Relative>>> {
    let mut found: Vec<Vec<Relative>> = vec![Vec::new(); roots.len()];
    let mut frontier = roots.to_vec();
    for distance in 1..=levels.cast_signed() {
        let next = tx.next_of_kin(&frontier, upwards, limits::RELATIVES as i64 + 2).await?;
        for (root, found) in roots.iter().zip(&mut found) {
            let nearer: Vec<MemoryId> = found.iter().map(|one| one.id).chain([*root]).collect();
            for one in next.iter().filter(|one| nearer.contains(&one.via) && one.id != *root) {
                if found.len() <= limits::RELATIVES && found.iter().all(|known| known.id != one.id)
                {
                    found.push(Relative { distance, ..one.clone() });
                }
            }
        }
        frontier = found
            .iter()
            .filter(|found| found.len() <= limits::RELATIVES)
            .flatten()
            .map(|one| one.id)
            .collect();
        frontier.sort_unstable();
        frontier.dedup();
    }
    Ok(found)
}
