//! What one memory contributes to the graph.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Certainty, Entity};
use crate::{EntityId, Error, MemoryId, Result, input, limits, text_enum::text_enum};

/// The most entities and relations that one memory gives.
pub const MOST_PER_MEMORY: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Mention {
    pub memory_id: MemoryId,
    /// The name with its spelling evened out.
    pub key: String,
    pub entity_id: EntityId,
    pub name: String,
}

text_enum! {
    Origin {
        Found = "found",
        /// By a person.
        Added = "added",
        /// A person has said that the memory does not mean this.
        Struck = "struck",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Claim {
    pub memory_id: MemoryId,
    pub subject_key: String,
    pub subject_id: EntityId,
    pub relation: String,
    pub object_key: String,
    pub object_id: EntityId,
    pub said_at: DateTime<Utc>,
    /// When it began or ended, if that was before it was said.
    pub dated: Option<DateTime<Utc>>,
    /// It says that the relation has stopped.
    pub ends: bool,
    /// It takes the place of the subject's others of this relation.
    pub sole: bool,
    pub origin: Origin,
}

/// What a person has corrected in the graph, as far as it concerns one memory. The rest is
/// extracted again after an import.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Corrections {
    pub entities: Vec<CorrectedEntity>,
    pub mentions: Vec<Mention>,
    pub claims: Vec<Claim>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CorrectedEntity {
    #[serde(flatten)]
    pub entity: Entity,
    pub aliases: Vec<String>,
}

impl Claim {
    pub fn states_the_same_as(&self, other: &Self) -> bool {
        (self.memory_id, self.subject_id, &self.relation, self.object_id)
            == (other.memory_id, other.subject_id, &other.relation, other.object_id)
    }
}

impl Corrections {
    pub fn is_empty(&self) -> bool {
        self.mentions.is_empty()
    }

    pub(crate) fn check(&mut self, memory: MemoryId) -> Result<()> {
        let name = |text: &str| input::line("corrections", text, limits::KEY_CHARS).map(drop);
        input::at_most("corrections.entities", &self.entities, limits::LINKS)?;
        input::at_most("corrections.mentions", &self.mentions, limits::LINKS)?;
        input::at_most("corrections.claims", &self.claims, limits::LINKS)?;
        for CorrectedEntity { entity, aliases } in &mut self.entities {
            input::at_most("corrections.aliases", aliases, limits::LINKS)?;
            aliases.iter().chain([&entity.name]).try_for_each(|alias| name(alias))?;
            entity.kind = input::name("corrections.type", &entity.kind)?;
            entity.certainty = Certainty::Corrected;
        }
        self.mentions.iter().try_for_each(|mention| name(&mention.name).and(name(&mention.key)))?;
        self.claims
            .iter()
            .try_for_each(|claim| input::name("corrections.relation", &claim.relation).map(drop))?;
        let mentioned = |key: &String, id| {
            self.mentions.iter().any(|one| (&one.key, one.entity_id) == (key, id))
        };
        let whole = self.mentions.iter().all(|mention| {
            mention.memory_id == memory
                && self.entities.iter().any(|one| one.entity.id == mention.entity_id)
        }) && self.claims.iter().all(|claim| {
            claim.memory_id == memory
                && mentioned(&claim.subject_key, claim.subject_id)
                && mentioned(&claim.object_key, claim.object_id)
        });
        let problem = "must be this memory's, with a mention for each end of a claim and an entity for each mention";
        if whole { Ok(()) } else { Err(Error::invalid("corrections", problem)) }
    }
}
