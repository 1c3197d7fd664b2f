import type { Schema } from "../api";

export type Agent = Schema<"Agent">;

/** It stands for any MCP client, and so can hold no grant. */
export const BUILT_IN = "mcp";

export const HOSTED_MEMORY = "Whoever runs its application can read this memory.";

export const TOOL_GROUPS: [group: Schema<"ToolGroup">, label: string, hint: string][] = [
  ["memory", "Memory", "Recall, remember, edit and forget."],
  ["graph", "Graph", "Explore entities and the paths between them."],
  ["scratchpad", "Scratchpad", "Short-lived notes by key."],
  ["reasoning", "Reasoning", "Keep traces of its thinking."],
  ["knowledge", "Knowledge", "Search and read the domains that are open to it, and report a page as wrong."],
];

export function describe({ name, description }: Agent): string | undefined {
  return (
    description ??
    (name === BUILT_IN ? "Built in. Personal tokens and unlisted OAuth clients act as it over MCP." : undefined)
  );
}
