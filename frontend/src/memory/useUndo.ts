import type { UseMutationResult } from "@tanstack/react-query";
import { api, useAction } from "../api";
import { useSpace } from "./space";

/** Takes back the change with this id. */
export function useUndo(): UseMutationResult<unknown, Error, string> {
  const { space } = useSpace();
  return useAction(
    (id: string) => api.POST("/v1/changes/{id}/undo", { params: { path: { id }, query: { space } } }),
    "Undone.",
  );
}
