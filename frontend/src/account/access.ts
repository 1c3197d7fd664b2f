// What may act for the person who is signed in.
import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { allPages, api, useGet, useMe, type Schema } from "../api";

export type Credential = Schema<"Credential">;

export const isLive = ({ revoked_at, expires_at }: Credential): boolean =>
  !revoked_at && Date.parse(expires_at) > Date.now();

export function useCredentials(refetchInterval?: number): UseQueryResult<Credential[]> {
  const queryFn = () =>
    allPages((cursor) => api.GET("/v1/credentials", { params: { query: { limit: 1000, cursor } } }));
  return useQuery({ queryKey: ["credentials"], queryFn, refetchInterval });
}

/** The names of the agents that the person may issue a token for, once they are known. */
export function useUsableAgents(): string[] | undefined {
  const { member } = useMe();
  return useGet("get", "/v1/agents")
    .data?.items.filter(({ disabled, allowed_members }) => !disabled && (allowed_members?.includes(member.id) ?? true))
    .map(({ name }) => name);
}
