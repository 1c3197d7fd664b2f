import type { ReactNode } from "react";
import { useSearchParams } from "react-router";
import { useGet } from "../api";
import type { Agent } from "../directory/agents";
import { options, useParam } from "../ui";

/** Whose memory is shown: the person's own, or an agent's runtime memory. `within` keeps a link there. */
export function useSpace(): { space?: string; within: (path: string, params?: Record<string, string>) => string } {
  const space = useParam("space")[0] || undefined;
  const within = (path: string, params = {}) => {
    const search = String(new URLSearchParams({ ...(space && { space }), ...params }));
    return search ? `${path}?${search}` : path;
  };
  return { space, within };
}

function useAgents(): Agent[] {
  return useGet("get", "/v1/agents", {}, { staleTime: 60_000 }).data?.items ?? [];
}

/** The agent whose memory is shown, unless it is the person's own. */
export function useSpaceAgent(): Agent | undefined {
  const { space } = useSpace();
  return useAgents().find(({ name }) => space === `runtime:${name}`);
}

/** What an agent has stored stays within reach after its memory is turned off. */
export function useSpaceChoices(): [space: string, label: string][] {
  const shown = useSpaceAgent();
  const kept = useGet("get", "/v1/runtime-memory", {}, { staleTime: 60_000 }).data?.items;
  const theirs = useAgents()
    .filter(({ name, memory }) => memory || name === shown?.name || kept?.some(({ agent }) => agent === name))
    .map(({ name }): [string, string] => [`runtime:${name}`, `${name}’s memory`]);
  return [["", "Your memory"], ...theirs];
}

export function SpacePicker(): ReactNode {
  const { space = "" } = useSpace();
  const [, setParams] = useSearchParams();
  const choices = useSpaceChoices();
  if (choices.length === 1) return null;
  const choose = (chosen: string) => setParams(chosen ? { space: chosen } : {});
  return (
    <select aria-label="Whose memory" value={space} onChange={({ target }) => choose(target.value)}>
      {options(choices)}
    </select>
  );
}
