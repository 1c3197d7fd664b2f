// What may act for the person who is signed in.
import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { allPages, api, useGet, useMe, type Schema } from "../api";
import type { Agent } from "../directory/agents";

export type Credential = Schema<"Credential">;

export const isLive = ({ revoked_at, expires_at }: Credential): boolean =>
  !revoked_at && Date.parse(expires_at) > Date.now();

export function useCredentials(refetchInterval?: number): UseQueryResult<Credential[]> {
  const queryFn = () =>
    allPages((cursor) => api.GET("/v1/credentials", { params: { query: { limit: 1000, cursor } } }));
  return useQuery({ queryKey: ["credentials"], queryFn, refetchInterval });
}

/** The agents that a token can be issued for, once they are known: for a service account, or else for the person. */
export function useUsableAgents(account?: string): Agent[] | undefined {
  const { member } = useMe();
  return useGet("get", "/v1/agents").data?.items.filter(
    ({ disabled, hosted, allowed_members }) =>
      !disabled && !hosted && (allowed_members?.includes(account ?? member.id) ?? true),
  );
}
