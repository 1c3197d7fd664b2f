import { useState, type ReactElement } from "react";
import { Checkbox } from "../ui";
import { addressOf, byName, nameOf, searchedText, type Member } from "./directory";
import { matching } from "./Searchable";

const MOST_SHOWN = 50;

/** A form's field, which gives the chosen ids as `members`. */
export function MemberPicker({ among, initial = [] }: { among: Member[]; initial?: string[] }): ReactElement {
  const [search, setSearch] = useState("");
  const [first] = useState(() => new Set(initial));
  const [chosen, choose] = useState(initial);
  const toggle = (id: string) => choose(chosen.includes(id) ? chosen.filter((one) => one !== id) : [...chosen, id]);
  const found = byName(matching(among, searchedText, search)).sort((a, b) => Number(first.has(b.id)) - Number(first.has(a.id)));
  return (
    <div className="field">
      <input
        type="search"
        aria-label="Find a member"
        placeholder="Find a member"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
      <div className="admin-picker" role="group" aria-label="Members to choose from">
        {found.slice(0, MOST_SHOWN).map((member) => (
          <Checkbox
            key={member.id}
            label={nameOf(member)}
            hint={member.status === "removed" ? `${addressOf(member)} (removed)` : addressOf(member)}
            checked={chosen.includes(member.id)}
            onChange={() => toggle(member.id)}
          />
        ))}
        {found.length === 0 && <p className="muted">Nobody matches.</p>}
        {found.length > MOST_SHOWN && <p className="muted">Search to find {found.length - MOST_SHOWN} more.</p>}
      </div>
      <small aria-live="polite">{chosen.length} chosen</small>
      {chosen.map((id) => <input key={id} type="hidden" name="members" value={id} />)}
    </div>
  );
}
