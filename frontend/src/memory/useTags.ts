import type { UseQueryResult } from "@tanstack/react-query";
import { useGet, type Schema } from "../api";
import { useSpace } from "./space";

/** The most used come first. */
export function useTags(): UseQueryResult<Schema<"List_Tag">, unknown> {
  return useGet("get", "/v1/tags", { params: { query: { space: useSpace().space, limit: 1000 } } });
}
