import { useGet, useMembers, type Schema } from "../../api";

export type Directory = { members: Schema<"Member">[]; groups: Schema<"Group">[]; agents: Schema<"Agent">[] };

/** It stands for any MCP client, and so can hold no grant. */
export const BUILT_IN_AGENT = "mcp";

export const memberName = ({ name, email }: Schema<"Member">): string => name ?? email;

export const mentions = (query: string, ...texts: (string | null | undefined)[]): boolean =>
  texts.some((text) => text?.toLowerCase().includes(query.trim().toLowerCase()));

/** Everyone and everything that can hold a grant, as one query for `Loaded`. */
export function useDirectory(): { data: Directory | undefined; error: unknown; refetch: () => unknown } {
  const [members, groups, agents] = [useMembers(), useGet("get", "/v1/groups"), useGet("get", "/v1/agents")];
  return {
    data: members.data &&
      groups.data &&
      agents.data && { members: members.data, groups: groups.data.items, agents: agents.data.items },
    error: members.error ?? groups.error ?? agents.error,
    refetch: () => Promise.all([members.refetch(), groups.refetch(), agents.refetch()]),
  };
}
