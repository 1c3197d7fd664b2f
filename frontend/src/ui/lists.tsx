import type { ReactElement, ReactNode } from "react";
import type { Pages } from "../api";
import { Button } from "./controls";

/** `columns` gives each heading its cell. The one named "Actions" sits at the right, with its heading hidden. */
export function Table<T>({
  label,
  rows,
  rowKey,
  columns,
}: {
  label: string;
  rows: T[];
  rowKey: (row: T) => string | number;
  columns: Record<string, (row: T) => ReactNode>;
}): ReactElement {
  return (
    <div className="table" role="group" aria-label={label} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {Object.keys(columns).map((name) => (
              <th key={name}>{name === "Actions" ? <span className="unseen">{name}</span> : name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {Object.entries(columns).map(([name, cell]) => (
                <td key={name} data-label={name}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function More({ pages }: { pages: Pages<unknown> }): ReactNode {
  return (
    pages.hasNextPage && (
      <div>
        <Button disabled={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
          Show more
        </Button>
      </div>
    )
  );
}
