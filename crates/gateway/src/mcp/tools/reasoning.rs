use cairn_core::{
    Caller, Result, TraceId,
    directory::ToolGroup,
    reasoning::{self, Advice, NewThought, PathChoice, Trace},
};
use cairn_memory::Move;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Space, Tool, bounds, shown, taken};
use crate::App;

/// Record one step of your reasoning in a durable, private trace. At a confidence of 0.6 or more, go on.
/// Below that, the step is a branch point: give alternatives with select_path. Without trace_id, a new
/// trace begins; pass the trace_id that comes back on every later call.
#[derive(Deserialize, JsonSchema)]
pub struct Think {
    #[serde(flatten)]
    thought: Step,
    #[schemars(with = "Option<String>")]
    trace_id: Option<TraceId>,
    #[serde(default)]
    space: Space,
}

taken!(Step: NewThought, AllBut [],
    confidence: "0 to 1.",
    from: "The id of the thought to go on from, such as an unexplored branch. Default: the current one.",
);

/// Record the alternatives that you see at the current thought, and follow one. The others stay as
/// unexplored branches.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SelectPath {
    /// From think.
    #[schemars(with = "String")]
    trace_id: TraceId,
    /// 1 to 20.
    #[schemars(with = "Vec<Alternative>")]
    alternatives: Vec<Offered>,
    /// Which one to follow, counting from 0.
    selected_index: usize,
    #[serde(default)]
    space: Space,
}

taken!(Alternative: reasoning::Alternative, AllBut [], confidence: "0 to 1.");

/// Models also give an alternative as its text alone.
#[derive(Deserialize)]
#[serde(untagged, expecting = "must be an object with a thought, and optionally a confidence")]
enum Offered {
    Text(String),
    Whole(Alternative),
}

/// Leave a dead end: go back to the last confident thought before the current one. If there is none,
/// it says so and the trace stays where it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Backtrack {
    /// From think.
    #[schemars(with = "String")]
    trace_id: TraceId,
    #[serde(default)]
    space: Space,
}

/// Show a trace's thoughts, from the first to the current one. Use it to resume after a restart.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowCurrentPath {
    /// Default: your trace that moved last.
    #[schemars(with = "Option<String>")]
    trace_id: Option<TraceId>,
    /// The next_before of the call before, to read further back.
    before: Option<i32>,
    #[serde(default)]
    space: Space,
}

/// List the alternatives that were recorded and not followed. To follow one, call think with its id as `from`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetUnexploredBranches {
    /// Default: your trace that moved last.
    #[schemars(with = "Option<String>")]
    trace_id: Option<TraceId>,
    /// The next_before of the call before, to read further back.
    before: Option<i32>,
    #[serde(default)]
    space: Space,
}

#[derive(Serialize, JsonSchema)]
pub struct Standpoint {
    trace_id: String,
    /// continue, branch, backtracked or no_confident_thought.
    status: String,
    advice: &'static str,
    current: Thought,
    unexplored_branches: usize,
}

shown!(Thought: reasoning::Thought, AllBut [explored, created_at]);

#[derive(Serialize, JsonSchema)]
pub struct Thoughts {
    trace_id: String,
    /// Oldest first.
    thoughts: Vec<Thought>,
    /// Present if there are earlier ones than fit here.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_before: Option<i32>,
    /// The memory that concluded the trace.
    #[serde(skip_serializing_if = "Option::is_none")]
    conclusion_id: Option<String>,
}

impl Thoughts {
    fn latest(trace: &Trace, thoughts: Vec<&reasoning::Thought>, before: Option<i32>) -> Self {
        let wanted = thoughts
            .into_iter()
            .rev()
            .filter(|thought| before.is_none_or(|before| thought.id < before));
        let (mut thoughts, more) =
            bounds::fitting(wanted.clone().map(Thought::from), bounds::RESULT_BYTES);
        let earliest = wanted.take(thoughts.len()).last();
        thoughts.reverse();
        Self {
            trace_id: trace.id.to_string(),
            next_before: earliest.filter(|_| more).map(|first| first.id),
            thoughts,
            conclusion_id: trace.conclusion_id.map(|id| id.to_string()),
        }
    }
}

async fn make(
    app: &App,
    caller: &Caller,
    space: Space,
    id: Option<TraceId>,
    step: Move,
) -> Result<Standpoint> {
    let now = app.features.traces.reason(caller, &space.0, id, step).await?;
    Ok(Standpoint {
        trace_id: now.trace_id.to_string(),
        status: now.status.to_string(),
        advice: match now.status {
            Advice::Branch => {
                "Confidence is low, so this is a branch point. Give your alternatives with select_path."
            }
            Advice::Backtracked => {
                "You are back at this thought. Go on with think, or see get_unexplored_branches."
            }
            Advice::NoConfidentThought => {
                "No earlier thought on this path is confident, so there is none to go back to."
            }
            _ => "Go on with think, passing this trace_id.",
        },
        current: Thought::from(&now.current),
        unexplored_branches: now.unexplored_branches,
    })
}

impl Tool for Think {
    const NAME: &str = "think";
    const GROUP: ToolGroup = ToolGroup::Reasoning;
    const EFFECT: Effect = Effect::Adds;
    type Output = Standpoint;

    async fn run(self, app: &App, caller: &Caller) -> Result<Standpoint> {
        make(app, caller, self.space, self.trace_id, Move::Think(self.thought.read()?)).await
    }
}

impl Tool for SelectPath {
    const NAME: &str = "select_path";
    const GROUP: ToolGroup = ToolGroup::Reasoning;
    const EFFECT: Effect = Effect::Adds;
    type Output = Standpoint;

    async fn run(self, app: &App, caller: &Caller) -> Result<Standpoint> {
        let alternatives = self.alternatives.into_iter().map(|offered| match offered {
            Offered::Text(thought) => Ok(reasoning::Alternative { thought, confidence: None }),
            Offered::Whole(alternative) => {
                alternative.read().map_err(|error| error.within("alternatives"))
            }
        });
        let choice = PathChoice {
            alternatives: alternatives.collect::<Result<_>>()?,
            selected_index: self.selected_index,
        };
        make(app, caller, self.space, Some(self.trace_id), Move::SelectPath(choice)).await
    }
}

impl Tool for Backtrack {
    const NAME: &str = "backtrack";
    const GROUP: ToolGroup = ToolGroup::Reasoning;
    const EFFECT: Effect = Effect::Adds;
    type Output = Standpoint;

    async fn run(self, app: &App, caller: &Caller) -> Result<Standpoint> {
        make(app, caller, self.space, Some(self.trace_id), Move::Backtrack).await
    }
}

impl Tool for ShowCurrentPath {
    const NAME: &str = "show_current_path";
    const GROUP: ToolGroup = ToolGroup::Reasoning;
    const EFFECT: Effect = Effect::Reads;
    type Output = Thoughts;

    async fn run(self, app: &App, caller: &Caller) -> Result<Thoughts> {
        let trace =
            app.features.traces.reasoning_trace(caller, &self.space.0, self.trace_id).await?;
        Ok(Thoughts::latest(&trace, trace.path(), self.before))
    }
}

impl Tool for GetUnexploredBranches {
    const NAME: &str = "get_unexplored_branches";
    const GROUP: ToolGroup = ToolGroup::Reasoning;
    const EFFECT: Effect = Effect::Reads;
    type Output = Thoughts;

    async fn run(self, app: &App, caller: &Caller) -> Result<Thoughts> {
        let trace =
            app.features.traces.reasoning_trace(caller, &self.space.0, self.trace_id).await?;
        Ok(Thoughts::latest(&trace, trace.unexplored(), self.before))
    }
}
