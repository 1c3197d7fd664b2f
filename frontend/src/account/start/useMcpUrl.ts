import { useQuery } from "@tanstack/react-query";
import { useMe } from "../../api";

/** Clients can sign in only at the server's public address, which need not be the one in this browser. */
export function useMcpUrl(): string {
  const path = `/mcp/${useMe().organization.slug}`;
  const published = useQuery({
    queryKey: ["mcp url", path],
    queryFn: async (): Promise<{ resource?: string }> =>
      (await fetch(`/.well-known/oauth-protected-resource${path}`)).json(),
    staleTime: "static",
  });
  return published.data?.resource ?? location.origin + path;
}

export const useServerUrl = (): string => useMcpUrl().replace(/\/mcp\/[^/]+$/, "");
