import type { ReactNode } from "react";
import { useGet } from "../api";
import { options, useParam } from "../ui";

/** Whose memory is shown: the person's own, or an agent's runtime memory. `within` keeps a link there. */
export function useSpace(): { space?: string; within: (path: string) => string } {
  const space = useParam("space")[0] || undefined;
  return { space, within: (path) => (space ? `${path}?space=${encodeURIComponent(space)}` : path) };
}

export function SpacePicker({ onChange }: { onChange: (space: string) => void }): ReactNode {
  const { space = "" } = useSpace();
  const agents = useGet("get", "/v1/agents", {}, { staleTime: 60_000 }).data?.items.filter(({ memory }) => memory);
  if (!agents?.length) return null;
  return (
    <select aria-label="Whose memory" value={space} onChange={({ target }) => onChange(target.value)}>
      {options([["", "Your memory"], ...agents.map(({ name }) => [`runtime:${name}`, `${name}’s memory`] as const)])}
    </select>
  );
}
