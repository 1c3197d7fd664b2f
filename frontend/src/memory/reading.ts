import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { api, ApiError, data } from "../api";
import type { Memory } from "./labels";
import { useSpace } from "./space";

/** A timeline gives only this many characters of each text. */
const TIMELINE_OPENING = 2000;

export async function wholeText(revision: Memory, space?: string): Promise<string> {
  if (revision.text.length < TIMELINE_OPENING || revision.forgotten_at) return revision.text;
  const params = { path: { id: revision.id }, query: { space, as_of: revision.updated_at } };
  return (await data(api.GET("/v1/memories/{id}", { params }))).text;
}

/** A forgotten memory is not found, so it is read from its timeline. */
export async function readMemory(id: string, space?: string): Promise<Memory> {
  const params = { path: { id }, query: { space } };
  try {
    return await data(api.GET("/v1/memories/{id}", { params }));
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
    const { items } = await data(api.GET("/v1/memories/{id}/timeline", { params }));
    const [latest] = items;
    if (!latest) throw error;
    return { ...latest, text: await wholeText(items.find((one) => !one.forgotten_at) ?? latest, space) };
  }
}

export function useMemory(id: string): UseQueryResult<Memory> {
  const { space } = useSpace();
  return useQuery({ queryKey: ["memory", space, id], queryFn: () => readMemory(id, space) });
}
