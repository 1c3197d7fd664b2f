import { useGet, useMembers, type Schema } from "../../api";

export type Directory = { members: Schema<"Member">[]; groups: Schema<"Group">[]; agents: Schema<"Agent">[] };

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
