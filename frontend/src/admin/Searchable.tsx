import { useState, type ReactElement, type ReactNode } from "react";
import { Button, Empty, useParam } from "../ui";

const AT_A_TIME = 50;

const folded = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** The rows whose text has every word of the search, whatever their case and accents. */
export function matching<T>(rows: T[], text: (row: T) => string, search: string): T[] {
  const wanted = folded(search).split(/\s+/);
  return rows.filter((row) => {
    const held = folded(text(row));
    return wanted.every((word) => held.includes(word));
  });
}

type Props<T> = {
  label: string;
  rows: T[];
  text: (row: T) => string;
  filters?: ReactNode;
  action?: ReactNode;
  empty: ReactNode;
  children: (shown: T[]) => ReactNode;
};

/** A list that is loaded whole, searched in the browser and drawn a part at a time. */
export function Searchable<T>({ label, rows, text, filters, action, empty, children }: Props<T>): ReactElement {
  const [search, setSearch] = useParam("q");
  const [most, setMost] = useState(AT_A_TIME);
  const found = matching(rows, text, search);
  return (
    <div className="stack">
      <div className="row">
        <input
          className="admin-search"
          type="search"
          aria-label={label}
          placeholder={label}
          defaultValue={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        {filters}
        {action && <div className="admin-end">{action}</div>}
      </div>
      {found.length > 0 && children(found.slice(0, most))}
      {found.length === 0 && (rows.length > 0 ? <Empty title={`Nothing matches “${search}”`}>Try fewer words.</Empty> : empty)}
      {found.length > most && (
        <div className="row">
          <Button onClick={() => setMost(most + 2 * AT_A_TIME)}>Show more</Button>
          <small>{most} of {found.length.toLocaleString("en")}</small>
        </div>
      )}
    </div>
  );
}
