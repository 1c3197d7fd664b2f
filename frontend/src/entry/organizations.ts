// One cookie holds one organization's session, so the others that a person uses are remembered here.
import { useEffect } from "react";
import { useSession, type Schema } from "../api";

export type KnownOrganization = { slug: string; name: string; email: string };

const KEY = "organizations";

/** The last one used comes first. */
export function knownOrganizations(): KnownOrganization[] {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "[]").filter((one: KnownOrganization) => one.slug);
  } catch {
    return [];
  }
}

const allBut = (slug: string) => knownOrganizations().filter((one) => one.slug !== slug);

export function rememberOrganization({ organization: { slug, name }, member: { email } }: Schema<"Me">): void {
  localStorage.setItem(KEY, JSON.stringify([{ slug, name, email }, ...allBut(slug)]));
}

export function forgetOrganization(slug: string): void {
  localStorage.setItem(KEY, JSON.stringify(allBut(slug)));
}

/** The session, whose organization is remembered however it began. */
export function useRememberedSession(): ReturnType<typeof useSession> {
  const session = useSession();
  const me = session.data?.me;
  useEffect(() => void (me && rememberOrganization(me)), [me]);
  return session;
}
