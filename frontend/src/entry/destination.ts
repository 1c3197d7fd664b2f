// Single sign-on comes back to the front page, so where the person was going waits in this tab's storage.
import { data, type Schema } from "../api";

const KEY = "after-sign-in";
const HOME = "/memories";

/** Where to go once signed in. It is always a path of this server, whatever a link asked for. */
export function destination(asked: string | null): string {
  const wanted = asked ?? sessionStorage.getItem(KEY) ?? HOME;
  if (!wanted.startsWith("/") || !URL.canParse(wanted, location.origin)) return HOME;
  const { origin, pathname, search } = new URL(wanted, location.origin);
  return origin === location.origin && !/^\/(\/|$|sign-in)/.test(pathname) ? pathname + search : HOME;
}

export function forgetDestination(): void {
  sessionStorage.removeItem(KEY);
}

export async function leaveForProvider(start: Promise<{ data?: Schema<"SsoRedirect"> }>, next: string): Promise<void> {
  const { url } = await data(start);
  sessionStorage.setItem(KEY, next);
  location.assign(url);
}
