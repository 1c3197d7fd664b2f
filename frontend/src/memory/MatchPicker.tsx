import type { ReactElement } from "react";
import "../directory/directory.css";
import { Input, Loaded } from "../ui";

type Matches<T> = { data: { items: T[] } | undefined; error: unknown; refetch: () => unknown };

/** A form field that searches on the server, and takes the id of one match as its value. */
export function MatchPicker<T extends { id: string }>({
  label,
  name,
  onSearch,
  matches,
  except,
  describe,
}: {
  label: string;
  name: string;
  onSearch: (text: string) => void;
  matches: Matches<T>;
  except: string;
  describe: (match: T) => string;
}): ReactElement {
  return (
    <>
      <Input
        label={label}
        type="search"
        placeholder="Search"
        onChange={({ target }) => onSearch(target.value.trim())}
      />
      <div className="candidates" role="radiogroup" aria-label="Matches">
        <Loaded query={matches}>
          {({ items }) => {
            const others = items.filter(({ id }) => id !== except);
            if (others.length === 0) return <p className="muted">Nothing matches.</p>;
            return others.map((match) => (
              <label key={match.id} className="checkbox">
                <input type="radio" name={name} value={match.id} required />
                <span>{describe(match)}</span>
              </label>
            ));
          }}
        </Loaded>
      </div>
    </>
  );
}

/** With no matches there is no radio button for the browser to insist on. */
export function picked(id: string): string {
  if (!id) throw new Error("Choose one of the matches.");
  return id;
}
