import { api, data, refresh, type Schema } from "../../api";
import { toast, type Question } from "../../ui";
import type { Domain } from "../domains/domain";

export type Document = Schema<"Document">;

export function documentQuery(slug: string, id: string): { queryKey: string[]; queryFn: () => Promise<Document> } {
  return {
    queryKey: ["document", slug, id],
    queryFn: () => data(api.GET("/v1/domains/{slug}/documents/{id}", { params: { path: { slug, id } } })),
  };
}

/** What a connected source brings is edited in that source. */
export const isEditable = (domain: Domain, document: Document): boolean => domain.can_write && !document.connection_id;

export function restore(slug: string, id: string): Promise<unknown> {
  return api.POST("/v1/domains/{slug}/documents/{id}/restore", { params: { path: { slug, id } } });
}

export async function forget(slug: string, id: string): Promise<void> {
  await api.DELETE("/v1/domains/{slug}/documents/{id}", { params: { path: { slug, id } } });
  const undo = () => restore(slug, id).then(refresh, (error: Error) => toast(error.message, { failed: true }));
  toast("Forgotten.", { action: ["Undo", undo] });
}

export function erasing(slug: string, { id, title }: Document): Question {
  return {
    title: `Erase “${title}”?`,
    description: "It is erased with all its history. This cannot be undone.",
    submit: "Erase for good",
    danger: true,
    done: "Erased.",
    onSubmit: () =>
      api.DELETE("/v1/domains/{slug}/documents/{id}", { params: { path: { slug, id }, query: { erase: true } } }),
  };
}
