import type { UseQueryResult } from "@tanstack/react-query";
import type { Schema } from "../api";
import { useRecall } from "./useRecall";
import { useTags } from "./useTags";

function withLastWordFinished(query: string, words: string[]): string | undefined {
  const begun = query.split(/\s/).at(-1)!;
  const start = begun.toLowerCase();
  const word = start.length > 1 && words.find((one) => one !== start && one.startsWith(start));
  return word ? query.slice(0, -begun.length) + word : undefined;
}

/** Recall matches whole words. If it finds nothing, a tag finishes the word being typed, and `instead` is that query. */
export function useSearch(request: Schema<"RecallRequest">): {
  recall: UseQueryResult<Schema<"Recall">>;
  instead?: string;
} {
  const words = useTags().data?.items.flatMap(({ name, variants }) => [name, ...variants]) ?? [];
  const asTyped = useRecall(request);
  const fruitless = asTyped.data?.items.length === 0;
  const instead = fruitless ? withLastWordFinished(request.query, words) : undefined;
  const finished = useRecall({ ...request, query: instead ?? "" });
  // While the next answer is on its way, what was shown stays.
  return { recall: instead || (fruitless && asTyped.isPlaceholderData) ? finished : asTyped, instead };
}
