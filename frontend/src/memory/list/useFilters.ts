import { useSearchParams } from "react-router";
import type { Schema } from "../../api";
import { endOf } from "../days";

const FILTERS = ["kind", "review", "status", "workspace", "tag", "show", "date", "past"];

export type Filters = {
  kind?: string;
  review?: Schema<"Review">;
  status?: Schema<"Status">;
  workspace?: string;
  about?: string;
  archived?: boolean;
  forgotten?: boolean;
  valid_at?: string;
  as_of?: string;
};

/** The address's filters, as the API names them. */
export function useFilters(): { filters: Filters; narrowed: boolean; clear: () => void } {
  const [params, setParams] = useSearchParams();
  const read = <T extends string>(name: string) => (params.get(name) || undefined) as T | undefined;
  const filters = {
    kind: read("kind"),
    review: read<Schema<"Review">>("review"),
    status: read<Schema<"Status">>("status"),
    workspace: read("workspace"),
    about: read("tag"),
    archived: read("show") === "archived" || undefined,
    forgotten: read("show") === "forgotten" || undefined,
    [read("past") === "known" ? "as_of" : "valid_at"]: endOf(read("date") ?? ""),
  };
  const clear = () =>
    setParams(
      [...params].filter(([name]) => !FILTERS.includes(name)),
      { replace: true },
    );
  return { filters, narrowed: FILTERS.some(read), clear };
}
