import { api, ApiError, data, type Schema } from "../../api";
import { documentQuery } from "../documents/document";
import { differ, draftOf, savedAs } from "./draft";
import { merge, type Merge } from "./merge";
import type { Drafting } from "./useDraft";

export type Outcome = { stored: Schema<"Document">; mergedWith?: string | null } | { unsettled: Merge };

/** Saves a draft, as a new document if there is no `id`. What others have saved meanwhile is merged in first. */
export async function save(drafting: Drafting, slug: string, id?: string): Promise<Outcome> {
  const sent = drafting.latest();
  const { base, ...content } = sent;
  if (!content.title.trim()) throw new Error("Give it a title.");
  if (!content.text.trim()) throw new Error("Write some text first.");
  try {
    const stored = await data(
      id
        ? api.PATCH("/v1/domains/{slug}/documents/{id}", {
            params: { path: { slug, id } },
            body: { ...content, revision: base.revision },
          })
        : api.POST("/v1/domains/{slug}/documents", { params: { path: { slug } }, body: content }),
    );
    // The server may have taken secrets out. Its text replaces the draft's only if typing has not gone on.
    const saved = savedAs(stored);
    drafting.change(drafting.latest() === sent && differ(sent, saved) ? draftOf(saved) : { base: saved });
    return { stored };
  } catch (error) {
    if (id && error instanceof ApiError && error.code === "stale_revision") return mergeAndSave(drafting, slug, id);
    throw error;
  }
}

async function mergeAndSave(drafting: Drafting, slug: string, id: string): Promise<Outcome> {
  const theirs = savedAs(await documentQuery(slug, id).queryFn());
  const merged = merge(drafting.latest(), theirs);
  if (merged.conflicts.length > 0) return { unsettled: merged };
  drafting.change(merged.settle(() => "both"));
  return { mergedWith: theirs.by, ...(await save(drafting, slug, id)) };
}
