import { useGet, type Schema } from "../../api";
import { counted, words } from "../../ui";
import { domainAddress } from "../domains/domain";

export type Connection = Schema<"Connection">;

export type Service = Schema<"ConnectionKind">;

/** Those that the server can fetch from. */
export const useServices = (): Service[] => useGet("get", "/v1/connection-kinds").data?.items ?? [];

export function useKindName(): (kind: string) => string {
  const services = useServices();
  return (kind) => services.find(({ id }) => id === kind)?.name ?? words(kind);
}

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
