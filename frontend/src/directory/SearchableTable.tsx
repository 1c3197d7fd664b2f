import type { ComponentProps, ReactElement, ReactNode } from "react";
import { Empty, Table, useParam } from "../ui";
import { matching } from "./matching";
import { SearchBox } from "./SearchBox";
import { useFirstRows } from "./useFirstRows";

type Props<T> = ComponentProps<typeof Table<T>> & {
  /** The label of the search box. */
  search: string;
  text: (row: T) => string;
  filters?: ReactNode;
  action?: ReactNode;
  empty: ReactNode;
};

/** A table that is loaded whole, searched in the browser and drawn a part at a time. */
export function SearchableTable<T>({ search, rows, text, filters, action, empty, ...table }: Props<T>): ReactElement {
  const [query] = useParam("q");
  const [shown, more] = useFirstRows(matching(rows, text, query), 50);
  const none = rows.length > 0 ? <Empty title={`Nothing matches “${query}”`}>Try fewer words.</Empty> : empty;
  return (
    <div className="stack">
      <div className="row">
        <SearchBox label={search} />
        {filters}
        {action}
      </div>
      {shown.length > 0 ? <Table {...table} rows={shown} /> : none}
      {more}
    </div>
  );
}
