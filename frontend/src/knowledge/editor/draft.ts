import type { Schema } from "../../api";

export type Content = { title: string; text: string; format: Schema<"Format"> };
export type Saved = Content & { revision: number; by?: string | null };

/** What is being typed, with the revision that it started from. */
export type Draft = Content & { base: Saved };

export const UNWRITTEN: Saved = { title: "", text: "", format: "markdown", revision: 0 };

export function savedAs({ title, text, format, revision, updated_by }: Schema<"Document">): Saved {
  return { title, text: text ?? "", format, revision, by: updated_by };
}

export function draftOf(base: Saved, { title, text, format }: Content = base): Draft {
  return { title, text, format, base };
}

export function differ(one: Content, other: Content): boolean {
  return (
    one.title.trim() !== other.title.trim() || one.text.trim() !== other.text.trim() || one.format !== other.format
  );
}

/** A draft is its author's alone, also if someone else signs in on the same tab. */
export const draftKey = (member: string, subject: string): string => `draft ${member} ${subject}`;

export function keptDraft(key: string): Draft | null {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** Keeps it across a reload or a new sign-in, if it has changes. False if the browser has no room for it. */
export function keepDraft(key: string, draft: Draft | null): boolean {
  try {
    sessionStorage.removeItem(key);
    if (draft && differ(draft, draft.base)) sessionStorage.setItem(key, JSON.stringify(draft));
    return true;
  } catch {
    return false;
  }
}
