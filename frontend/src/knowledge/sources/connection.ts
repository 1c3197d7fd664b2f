import type { Schema } from "../../api";
import { counted, words } from "../../ui";
import { domainAddress } from "../domains/domain";

export type Connection = Schema<"Connection">;

export const SERVICES = {
  notion: { name: "Notion", token: "An internal integration’s secret. Cairn reads the pages that are shared with it." },
  seren_notes: { name: "Seren Notes", token: "An API key. Cairn reads the notes that it can reach." },
};
export type Service = keyof typeof SERVICES;

export const kindName = (kind: string): string => SERVICES[kind as Service]?.name ?? words(kind);

/** Without a domain, these are the person's own. */
export const sourcesAddress = (domain?: string): string => (domain ? `${domainAddress(domain)}/sources` : "/sources");
export const connectionAddress = (id: string, domain?: string): string =>
  `${sourcesAddress(domain)}/${domain ? "" : "connected/"}${id}`;

export const isFolder = ({ kind }: Connection): boolean => kind === "folder";

/** How soon to look again. Runs also start on a schedule and from the command line, so it never stops. */
export function pollInterval(connections: Connection[] = []): number {
  return connections.some(({ state, last_run }) => state === "removing" || last_run?.state === "running")
    ? 1000
    : 10_000;
}

export function scheduleName(seconds?: number | null): string {
  if (!seconds) return "On demand";
  const [size, unit] =
    seconds % 86_400 === 0 ? [86_400, "day"] : seconds % 3600 === 0 ? [3600, "hour"] : [60, "minute"];
  return `Every ${seconds === size ? unit : counted(Math.round(seconds / size), unit)}`;
}

const FAILURES: Record<string, string> = {
  credential_refused: "The token was refused.",
  access_ended: "The person who connected it no longer has access.",
  unavailable: "The source could not be reached.",
  quota_exceeded: "There is no storage left.",
  interrupted: "The run was interrupted.",
};

export const failureText = (failure: string): string => FAILURES[failure] ?? `${words(failure)}.`;
