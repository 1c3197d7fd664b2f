import type { ReactNode } from "react";
import { useSearchParams } from "react-router";
import { useGet } from "../api";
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

export function useSpaceChoices(): [space: string, label: string][] {
  const agents = useGet("get", "/v1/agents", {}, { staleTime: 60_000 }).data?.items.filter(({ memory }) => memory);
  const theirs = agents?.map(({ name }): [string, string] => [`runtime:${name}`, `${name}’s memory`]);
  return [["", "Your memory"], ...(theirs ?? [])];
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
