use crate::{Error, Result, text_enum::text_enum};

text_enum! {
    /// What an admin can switch off for an agent, over MCP and REST alike.
    ToolGroup {
        Memory = "memory",
        Graph = "graph",
        Scratchpad = "scratchpad",
        Reasoning = "reasoning",
        Knowledge = "knowledge",
    }
}

/// The groups that are switched off for a caller.
#[derive(Clone, Copy, Debug, Default)]
pub struct DisabledTools(u8);

impl DisabledTools {
    pub fn of(groups: &[ToolGroup]) -> Self {
        Self(groups.iter().fold(0, |bits, group| bits | 1 << *group as u8))
    }

    pub fn check(self, group: ToolGroup) -> Result<()> {
        if self.0 & Self::of(&[group]).0 == 0 {
            return Ok(());
        }
        let message = format!("the {group} tools are switched off for this agent");
        Err(Error::forbidden("tools_disabled", message))
    }
}
