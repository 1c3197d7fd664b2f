import "./directory.css";
import { useState, type ReactElement, type ReactNode } from "react";
import { refresh } from "../api";
import { Checkbox, counted, type Values } from "../ui";
import { matching } from "./matching";

export type Candidate = { id: string; name: string; detail?: string | null };

const MOST_SHOWN = 50;

/** For a form that has no point unless something is chosen. */
export async function forEachChosen({ all }: Values, act: (id: string) => Promise<unknown>): Promise<void> {
  if (all("chosen").length === 0) throw new Error("Choose at least one.");
  try {
    for (const id of all("chosen")) await act(id);
  } catch (error) {
    // Those before it went through.
    void refresh();
    throw error;
  }
}

type PickerProps = { among: Candidate[]; initial?: string[]; note?: (chosen: string[]) => ReactNode };

/** A form's field, which gives the ticked ids as `chosen`. Those that were ticked at the start come first. */
export function Picker({ among, initial = [], note }: PickerProps): ReactElement {
  const [search, setSearch] = useState("");
  const [first] = useState(() => new Set(initial));
  const [chosen, choose] = useState(initial);
  const toggle = (id: string) => choose(chosen.includes(id) ? chosen.filter((one) => one !== id) : [...chosen, id]);
  const found = matching(among, ({ name, detail }) => `${name} ${detail ?? ""}`, search).sort(
    (one, other) => Number(first.has(other.id)) - Number(first.has(one.id)),
  );
  return (
    <div className="field">
      <input
        type="search"
        aria-label="Find by name"
        placeholder="Find by name"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
      <div className="candidates" role="group" aria-label="To choose from">
        {found.slice(0, MOST_SHOWN).map(({ id, name, detail }) => (
          <Checkbox key={id} label={name} hint={detail} checked={chosen.includes(id)} onChange={() => toggle(id)} />
        ))}
        {found.length === 0 && <small>{among.length ? "Nothing matches." : "There are none left to add."}</small>}
        {found.length > MOST_SHOWN && <small>Type to find the {counted(found.length - MOST_SHOWN, "other")}.</small>}
      </div>
      <small aria-live="polite">{chosen.length} chosen</small>
      {note?.(chosen)}
      {chosen.map((id) => (
        <input key={id} type="hidden" name="chosen" value={id} />
      ))}
    </div>
  );
}
