//! A reasoning trace: a tree of thoughts, one of which is where the agent stands.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    AgentId, Error, MemoryId, Result, Timestamp, TraceId, input, limits,
    memory::Author,
    text_enum::{open, text_enum},
};

/// A thought below this is a branch point.
const CONFIDENT: f64 = 0.6;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Trace {
    pub id: TraceId,
    /// In the order in which they were recorded. A list of traces gives only the first.
    pub thoughts: Vec<Thought>,
    /// The thought that the next one will follow.
    pub current: i32,
    /// The memory that last concluded it.
    pub conclusion_id: Option<MemoryId>,
    pub created_at: DateTime<Utc>,
    pub created_by_agent: Option<AgentId>,
    pub updated_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Thought {
    /// Counts from 1 within its trace.
    pub id: i32,
    pub parent: Option<i32>,
    pub thought: String,
    /// An alternative may have none.
    pub confidence: Option<f64>,
    /// Its confidence is low, or alternatives were recorded under it.
    pub branch_point: bool,
    /// False for an alternative that has not been followed.
    pub explored: bool,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewThought {
    pub thought: String,
    /// 0 to 1. Below 0.6, it is a branch point.
    pub confidence: f64,
    /// The thought to go on from, such as an unexplored branch. Default: the current one.
    pub from: Option<i32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Alternative {
    pub thought: String,
    pub confidence: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct PathChoice {
    /// 1 to 20.
    pub alternatives: Vec<Alternative>,
    /// Counts from 0.
    pub selected_index: usize,
}

text_enum! {
    Advice {
        Continue = "continue",
        /// Give alternatives, and select one.
        Branch = "branch",
        Backtracked = "backtracked",
        /// No earlier thought on the path is confident, so the trace stands where it did.
        NoConfidentThought = "no_confident_thought",
    }
}

/// Where a trace stands after a move.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Standpoint {
    pub trace_id: TraceId,
    #[serde(deserialize_with = "open")]
    pub status: Advice,
    pub current: Thought,
    pub unexplored_branches: usize,
    /// In the reply to a write: the fields from which a secret was taken out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redacted: Vec<String>,
}

impl Trace {
    /// It has no thought yet, and is stored once it has.
    pub fn begun_by(author: Author) -> Self {
        Self {
            id: TraceId::generate(),
            thoughts: Vec::new(),
            current: 0,
            conclusion_id: None,
            created_at: author.at,
            created_by_agent: author.agent,
            updated_at: author.at,
        }
    }

    pub fn think(&mut self, new: NewThought, now: Timestamp) -> Result<Advice> {
        if let Some(from) = new.from {
            let unknown = || Error::invalid("from", "must be the id of a thought in this trace");
            self.thought_mut(from).ok_or_else(unknown)?.explored = true;
            self.current = from;
        }
        self.current = self.append(&new.thought, Some(new.confidence), true, now)?;
        Ok(if new.confidence >= CONFIDENT { Advice::Continue } else { Advice::Branch })
    }

    pub fn select_path(&mut self, choice: PathChoice, now: Timestamp) -> Result<Advice> {
        let PathChoice { alternatives, selected_index } = choice;
        if !(1..=limits::ALTERNATIVES).contains(&alternatives.len()) {
            return Err(Error::invalid(
                "alternatives",
                format!("must hold 1 to {}", limits::ALTERNATIVES),
            ));
        }
        input::within("selected_index", selected_index, 0..=alternatives.len() - 1)?;
        let mut ids = Vec::new();
        for (index, one) in alternatives.iter().enumerate() {
            let id = self.append(&one.thought, one.confidence, index == selected_index, now);
            ids.push(id.map_err(|error| error.within(format_args!("alternatives[{index}]")))?);
        }
        self.thought_mut(self.current).into_iter().for_each(|parent| parent.branch_point = true);
        self.current = ids[selected_index];
        Ok(Advice::Continue)
    }

    pub fn backtrack(&mut self) -> Advice {
        let confident = |thought: &&Thought| thought.confidence.is_some_and(|it| it >= CONFIDENT);
        match self.path().into_iter().rev().skip(1).find(confident).map(|thought| thought.id) {
            Some(id) => {
                self.current = id;
                Advice::Backtracked
            }
            None => Advice::NoConfidentThought,
        }
    }

    /// From the first thought to the current one.
    pub fn path(&self) -> Vec<&Thought> {
        let upwards = std::iter::successors(self.thought(self.current), |thought| {
            self.thought(thought.parent?)
        });
        let mut path: Vec<&Thought> = upwards.collect();
        path.reverse();
        path
    }

    pub fn unexplored(&self) -> Vec<&Thought> {
        self.thoughts.iter().filter(|thought| !thought.explored).collect()
    }

    pub fn standpoint(&self, status: Advice) -> Result<Standpoint> {
        let current = self.thought(self.current).ok_or(Error::NotFound("thought"))?.clone();
        Ok(Standpoint {
            redacted: Vec::new(),
            trace_id: self.id,
            status,
            current,
            unexplored_branches: self.unexplored().len(),
        })
    }

    pub fn bytes(&self) -> usize {
        self.thoughts.iter().map(|thought| thought.thought.len()).sum()
    }

    /// Holds an imported trace to the rules that its moves kept to.
    pub(crate) fn check(&mut self) -> Result<()> {
        for given in std::mem::take(&mut self.thoughts) {
            let id =
                self.append(&given.thought, given.confidence, given.explored, given.created_at)?;
            if given.id != id || given.parent.is_some_and(|parent| !(1..id).contains(&parent)) {
                return Err(Error::invalid("thoughts", "must count from 1, each after its parent"));
            }
            if let Some(kept) = self.thoughts.last_mut() {
                (kept.parent, kept.branch_point) = (given.parent, given.branch_point);
            }
        }
        self.thought(self.current)
            .map(drop)
            .ok_or_else(|| Error::invalid("current", "must be one of the thoughts"))
    }

    fn append(
        &mut self,
        text: &str,
        confidence: Option<f64>,
        explored: bool,
        now: Timestamp,
    ) -> Result<i32> {
        let thought = input::text("thought", text, limits::THOUGHT_BYTES)?;
        let confidence =
            confidence.map(|it| input::within("confidence", it, 0.0..=1.0)).transpose()?;
        if self.thoughts.len() >= limits::THOUGHTS
            || self.bytes() + thought.len() > limits::TRACE_BYTES
        {
            let message = format!(
                "a trace holds {} thoughts or {} bytes; begin another",
                limits::THOUGHTS,
                limits::TRACE_BYTES
            );
            return Err(Error::conflict("trace_full", message));
        }
        let id = self.thoughts.len() as i32 + 1;
        let parent = self.thought(self.current).map(|current| current.id);
        let branch_point = confidence.is_some_and(|it| it < CONFIDENT);
        self.thoughts.push(Thought {
            id,
            parent,
            thought,
            confidence,
            branch_point,
            explored,
            created_at: now,
        });
        Ok(id)
    }

    fn thought(&self, id: i32) -> Option<&Thought> {
        self.thoughts.get(usize::try_from(id).ok()?.checked_sub(1)?)
    }

    fn thought_mut(&mut self, id: i32) -> Option<&mut Thought> {
        self.thoughts.get_mut(usize::try_from(id).ok()?.checked_sub(1)?)
    }
}
