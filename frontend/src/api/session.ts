import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { api, ApiError, data, queries, SESSION_KEY, type Schema } from "./client";

/** Its data is null while nobody is signed in. */
export function useSession(): UseQueryResult<Schema<"Session"> | null> {
  const queryFn = () =>
    data(api.GET("/v1/session")).catch((error: unknown) => {
      if (error instanceof ApiError && [401, 403].includes(error.status)) return null;
      throw error;
    });
  return useQuery({ queryKey: SESSION_KEY, queryFn, staleTime: 60_000 });
}

/** For screens inside the shell, which are shown only with a session. */
export function useMe(): Schema<"Me"> & { isAdmin: boolean; isOwner: boolean } {
  const { me } = useSession().data!;
  return { ...me, isAdmin: me.member.role !== "member", isOwner: me.member.role === "owner" };
}

/** Nothing that was loaded for one person is left for the next. */
export function setSession(session: Schema<"Session">): void {
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0] });
  queries.setQueryData(SESSION_KEY, session);
}

export async function signOut(then = "/sign-in"): Promise<void> {
  await api.DELETE("/v1/session");
  location.assign(then);
}
