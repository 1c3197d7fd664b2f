import { useSpace } from "../space";

export type Target = { path: { id: string }; query: { space?: string } };

/** The parameters that name one memory to the API. */
export function useTarget(id: string): Target {
  return { path: { id }, query: { space: useSpace().space } };
}
