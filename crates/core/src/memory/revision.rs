//! The changes of state that a memory goes through. Each gives the next revision.

use super::{Layer, Memory, Review, Status};
use crate::{
    Acting, AgentId, ChangeId, Error, MemberId, Result, Timestamp, domain::fields,
    text_enum::text_enum,
};

text_enum! {
    Change {
        Stored = "stored",
        Edited = "edited",
        Approved = "approved",
        Rejected = "rejected",
        Closed = "closed",
        Archived = "archived",
        Forgotten = "forgotten",
        Restored = "restored",
        Undone = "undone",
        /// Only in a timeline: the revision was confirmed, and stayed as it was.
        Reinforced = "reinforced",
    }
}

text_enum! {
    Reason {
        /// Another memory says the same.
        Duplicate = "duplicate",
        /// A later memory says otherwise.
        Contradicted = "contradicted",
        /// A person rejected the same fact before.
        RejectedBefore = "rejected_before",
        /// What closed it was rejected, forgotten, erased or reworded.
        SurvivorGone = "survivor_gone",
        /// It was withdrawn with the rest of its source.
        Withdrawn = "withdrawn",
        /// Its code had gone or changed, and the person retired it.
        Outdated = "outdated",
        Expired = "expired",
        Idle = "idle",
        LowConfidence = "low_confidence",
        /// It stayed in the archive past the grace period.
        GraceOver = "grace_over",
        Extracted = "extracted",
        /// An agent wrote it as a `Cairn note:`.
        Noted = "noted",
        /// The person cleared what release 0.1 had extracted.
        Cleared = "cleared",
        Consolidated = "consolidated",
        /// It follows its connected source, or the one that it was migrated from.
        Synced = "synced",
        /// Its workspace was renamed, or merged into another.
        WorkspaceMoved = "workspace_moved",
    }
}

/// Who makes a change, and when. With no member, it is Cairn itself.
#[derive(Clone, Copy, Debug)]
pub struct Author {
    pub member: Option<MemberId>,
    pub agent: Option<AgentId>,
    pub at: Timestamp,
    pub change_id: ChangeId,
}

impl Author {
    pub fn new(acting: &Acting, at: Timestamp) -> Self {
        Self { member: Some(acting.member), agent: acting.agent, ..Self::cairn(at) }
    }

    pub fn cairn(at: Timestamp) -> Self {
        Self { member: None, agent: None, at, change_id: ChangeId::generate() }
    }

    pub fn is_person(&self) -> bool {
        self.member.is_some() && self.agent.is_none()
    }

    pub(super) fn check_status(&self, status: Status) -> Result<Status> {
        if status == Status::Canonical && !self.is_person() {
            return Err(Error::forbidden("person_only", "only a person makes a memory canonical"));
        }
        Ok(status)
    }
}

impl Memory {
    pub fn check_revision(&self, seen: Option<i32>) -> Result<()> {
        if seen.is_some_and(|seen| seen != self.revision) {
            let message =
                format!("{} was changed meanwhile and is at revision {}", self.id, self.revision);
            return Err(Error::conflict("stale_revision", message));
        }
        Ok(())
    }

    /// The two revisions differ only in when and how they were made, and in use.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let author = Author::cairn(self.created_at);
        let earned = Layer::earned_by(self.confirmations.max(other.confirmations));
        let content = |memory: &Self| {
            let unused = Self {
                revision: 0,
                confidence: 0.0,
                salience: 0.0,
                reinforced_at: author.at,
                uses: 0,
                confirmations: 0,
                confirmed: Vec::new(),
                layer: memory.layer.max(earned),
                ..memory.clone()
            };
            unused.revised(Change::Stored, author)
        };
        content(self) == content(other)
    }

    /// What is synced can be moved to another workspace, and no more.
    pub fn check_editable(&self, after: &Self) -> Result<()> {
        let only_moved =
            || self.says_the_same_as(&Self { workspace: self.workspace.clone(), ..after.clone() });
        if self.connection_id.is_some() && !only_moved() { Err(Self::read_only()) } else { Ok(()) }
    }

    pub fn read_only() -> Error {
        Error::conflict(
            "read_only",
            "this follows a connected source; change it there, or disconnect that",
        )
    }

    /// Saying what `draft` says, if it does not already.
    pub fn following(&self, draft: Self, author: Author) -> Option<Self> {
        let Self {
            title,
            text,
            kind,
            tags,
            metadata,
            workspace,
            origin,
            observed_at,
            utc_offset,
            status,
            connection_id,
            ..
        } = draft;
        // An editor's choice stands until the page itself says something else.
        let says_another =
            origin.is_some() && fields::status(&metadata) != fields::status(&self.metadata);
        let next = Self {
            title,
            text,
            kind,
            tags,
            metadata,
            workspace,
            origin,
            observed_at,
            utc_offset,
            status: if says_another { status } else { self.status },
            connection_id,
            forgotten_at: None,
            ..self.clone()
        };
        let change = if self.forgotten_at.is_some() { Change::Restored } else { Change::Edited };
        (next != *self).then(|| next.revised(change, author).because(Reason::Synced))
    }

    pub fn approved(&self, author: Author) -> Self {
        Self { review: Review::Reviewed, ..self.clone() }.revised(Change::Approved, author)
    }

    pub fn rejected(&self, author: Author) -> Self {
        Self { review: Review::Rejected, ..self.clone() }.revised(Change::Rejected, author)
    }

    /// It held until the survivor took over, and at no time if the survivor is the older.
    pub fn closed(&self, survivor: &Self, reason: Reason, author: Author) -> Self {
        let closed = Self {
            valid_until: Some(survivor.observed_at.max(self.observed_at)),
            superseded_by: Some(survivor.id),
            closed_as: Some(reason),
            ..self.clone()
        };
        closed.revised(Change::Closed, author).because(reason)
    }

    pub fn reopened(&self, author: Author) -> Self {
        Self { valid_until: None, superseded_by: None, closed_as: None, ..self.clone() }
            .revised(Change::Restored, author)
    }

    pub fn archived(&self, reason: Reason, author: Author) -> Self {
        let archived = Self { archived_at: Some(author.at), ..self.clone() };
        archived.revised(Change::Archived, author).because(reason)
    }

    pub fn forgotten(&self, author: Author) -> Option<Self> {
        let forgotten = Self { forgotten_at: Some(author.at), ..self.clone() };
        self.forgotten_at.is_none().then(|| forgotten.revised(Change::Forgotten, author))
    }

    /// Brings it back from being forgotten, expired or archived or, if it is none of those, from being closed.
    pub fn restored(&self, author: Author) -> Result<Option<Self>> {
        let (restored, agents_may) = if self.has_expired(author.at) {
            (Self { forgotten_at: None, expires_at: None, ..self.clone() }, false)
        } else if self.forgotten_at.is_some() {
            (Self { forgotten_at: None, ..self.clone() }, self.updated_by_agent.is_some())
        } else if self.archived_at.is_some() {
            (self.clone().out_of_archive(author.at), true)
        } else if self.valid_until.is_some() {
            (
                Self { valid_until: None, superseded_by: None, closed_as: None, ..self.clone() },
                false,
            )
        } else {
            return Ok(None);
        };
        if !author.is_person() && !agents_may {
            let message =
                "an agent cannot restore what a person forgot, or what has expired or was closed";
            return Err(Error::forbidden("person_only", message));
        }
        Ok(Some(restored.revised(Change::Restored, author)))
    }

    /// Whether a person has taken back a change to it since the other last changed, and so wants both.
    pub fn was_put_back_after(&self, other: &Self) -> bool {
        matches!(self.change, Change::Undone | Change::Restored)
            && self.reason.is_none()
            && self.updated_at > other.updated_at
    }

    /// As it was in the revision before. With none, it is forgotten.
    pub fn undone(&self, before: Option<Self>, author: Author) -> Self {
        let mut undone = match before {
            Some(before) => {
                Self { revision: self.revision, uses: self.uses, ..before }.confirmed_like(self)
            }
            None => Self { forgotten_at: Some(author.at), ..self.clone() },
        };
        if self.archived_at.is_some() && undone.archived_at.is_none() {
            undone = undone.out_of_archive(author.at);
        }
        if self.reason == Some(Reason::Expired) {
            undone.expires_at = None;
        }
        undone.revised(Change::Undone, author)
    }

    pub fn because(self, reason: Reason) -> Self {
        Self { reason: Some(reason), ..self }
    }

    /// It starts afresh, or the next pass would put it back.
    fn out_of_archive(self, now: Timestamp) -> Self {
        Self { archived_at: None, reinforced_at: now, confidence: self.confidence.max(0.5), ..self }
    }

    pub(super) fn revised(self, change: Change, author: Author) -> Self {
        Self {
            revision: self.revision + 1,
            updated_at: author.at,
            updated_by_member: author.member,
            updated_by_agent: author.agent,
            change,
            change_id: Some(author.change_id),
            reason: None,
            ..self
        }
    }
}
