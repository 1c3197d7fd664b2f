import { useOutletContext } from "react-router";
import type { Schema } from "../../api";

export type Domain = Schema<"DomainView">;

/** The domain that the address names. */
export const useDomain = (): Domain => useOutletContext<Domain>();

export const domainAddress = (slug: string): string => `/domains/${slug}`;
export const documentAddress = (slug: string, id: string): string => `${domainAddress(slug)}/documents/${id}`;

export function ownRole({ can_manage, can_write, can_read }: Domain): string {
  return can_manage ? "Owner" : can_write ? "Editor" : can_read ? "Reader" : "No access";
}
