//! Documents are written as memories are, and are searchable as soon as they are saved.

use cairn_core::{
    Caller, Error, MemoryId, Page, PageRequest, Result,
    domain::{Document, DocumentEdit, NewDocument},
    history::Moment,
    memory::{Filter, Forgotten, Memory},
    space::Locator,
};
use cairn_policy::Action;
use cairn_store::SpaceTx;

use crate::{Memories, Stored, change::Target};

impl Memories {
    pub async fn add_document(
        &self,
        caller: &Caller,
        slug: &str,
        new: NewDocument,
        idempotency_key: Option<&str>,
    ) -> Result<Stored<Document>> {
        let Stored { value, replayed } =
            self.write_one(caller, Locator::Domain(slug), new.into(), idempotency_key).await?;
        Ok(Stored { value: value.into(), replayed })
    }

    /// Forgotten documents are listed to editors only.
    pub async fn documents(
        &self,
        caller: &Caller,
        slug: &str,
        forgotten: bool,
        page: &PageRequest,
    ) -> Result<Page<Document>> {
        let mut tx = self
            .open(
                caller,
                Locator::Domain(slug),
                if forgotten { Action::Write } else { Action::Read },
            )
            .await?;
        let page = tx
            .list_memories(
                &Filter::default(),
                Moment::default(),
                forgotten,
                page.cursor()?,
                page.limit()?,
            )
            .await?;
        Ok(page.map(Document::without_text))
    }

    pub async fn document(&self, caller: &Caller, slug: &str, id: MemoryId) -> Result<Document> {
        Ok(self.open_document(caller, slug, id).await?.1.into())
    }

    pub async fn edit_document(
        &self,
        caller: &Caller,
        slug: &str,
        id: MemoryId,
        edit: DocumentEdit,
    ) -> Result<Document> {
        let target = Target { at: Locator::Domain(slug), id };
        Ok(self
            .edit(caller, target, |current, author| edit.into_patch(current, author.at))
            .await?
            .memory
            .into())
    }

    pub async fn forget_document(
        &self,
        caller: &Caller,
        slug: &str,
        id: MemoryId,
        erase: bool,
    ) -> Result<Forgotten> {
        self.remove(caller, Target { at: Locator::Domain(slug), id }, erase).await
    }

    pub async fn restore_document(
        &self,
        caller: &Caller,
        slug: &str,
        id: MemoryId,
    ) -> Result<Document> {
        Ok(self.bring_back(caller, Target { at: Locator::Domain(slug), id }).await?.into())
    }

    /// Newest first, without their texts.
    pub async fn document_revisions(
        &self,
        caller: &Caller,
        slug: &str,
        id: MemoryId,
        page: &PageRequest,
    ) -> Result<Page<Document>> {
        let (mut tx, _) = self.open_document(caller, slug, id).await?;
        let revisions =
            tx.revisions(id, page.cursor()?.unwrap_or(i32::MAX), page.limit()? + 1, false).await?;
        Ok(Page::new(revisions, page.limit()?, |memory| memory.revision.to_string())
            .map(Document::without_text))
    }

    pub async fn document_revision(
        &self,
        caller: &Caller,
        slug: &str,
        id: MemoryId,
        revision: i32,
    ) -> Result<Document> {
        let (mut tx, _) = self.open_document(caller, slug, id).await?;
        let found = tx.revisions(id, revision.saturating_add(1), 1, true).await?.pop();
        Ok(found
            .filter(|memory| memory.revision == revision)
            .ok_or(Error::NotFound("revision"))?
            .into())
    }

    async fn open_document(
        &self,
        caller: &Caller,
        slug: &str,
        id: MemoryId,
    ) -> Result<(SpaceTx, Memory)> {
        let mut tx = self.open(caller, Locator::Domain(slug), Action::Read).await?;
        let current = tx.unforgotten(id).await?;
        Ok((tx, current.ok_or(Error::NotFound("document"))?))
    }
}
