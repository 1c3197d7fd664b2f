import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { allPages, api, useMembers, type Schema } from "../api";
import type { Candidate } from "./Picker";

export type Member = Schema<"Member">;

export const isErased = (member: Member): boolean => member.email.endsWith("@erased.invalid");

export const nameOf = (member: Member): string =>
  isErased(member) ? "An erased member" : (member.name ?? member.email);

/** The address, where it adds something to the name. */
export const addressOf = (member: Member): string => (member.name && !member.service_account ? member.email : "");

export const searchedText = (member: Member): string => `${nameOf(member)} ${addressOf(member)}`;

const collator = new Intl.Collator("en", { numeric: true });

export const byName = (members: Member[]): Member[] =>
  members.toSorted((a, b) => collator.compare(nameOf(a), nameOf(b)));

export const choicesOf = (members: Member[]): [string, string][] =>
  byName(members).map((member) => [member.id, addressOf(member) ? `${member.name} (${member.email})` : nameOf(member)]);

export const candidatesOf = (members: Member[]): Candidate[] =>
  byName(members).map((member) => ({
    id: member.id,
    name: nameOf(member),
    detail: addressOf(member) + (member.status === "removed" ? " (removed)" : ""),
  }));

export function useRemovedMembers(): UseQueryResult<Member[]> {
  const queryFn = () =>
    allPages((cursor) => api.GET("/v1/members", { params: { query: { limit: 1000, cursor, removed: true } } }));
  return useQuery({ queryKey: ["removed members"], queryFn, staleTime: 60_000 });
}

/** Present and removed members, as far as they have loaded. */
export function useEveryone(): Member[] {
  return [...(useMembers().data ?? []), ...(useRemovedMembers().data ?? [])];
}
