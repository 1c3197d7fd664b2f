import { Search } from "lucide-react";
import { useId, useRef, useState, type KeyboardEvent, type ReactElement } from "react";
import { useKeys } from "../memory/useKeys";
import { words } from "../ui";
import { useEntitiesNamed } from "./reading";
import { TypeDot, type Entity } from "./terms";
import { useView } from "./view";

/** Choosing a match opens it, and draws its neighbours. */
export function EntitySearch(): ReactElement {
  const { go } = useView();
  const [typed, setTyped] = useState("");
  const [active, setActive] = useState(0);
  const [field, listId] = [useRef<HTMLInputElement>(null), useId()];
  const { data, error, upToDate } = useEntitiesNamed(typed.trim());
  const open = typed.trim() !== "";
  const matches = (open && data?.items) || [];
  useKeys({ "/": () => field.current?.focus() });

  const choose = ({ id }: Entity) => {
    setTyped("");
    go({ entity: id, around: [id] });
  };
  const press = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && matches.length > 0) {
      event.preventDefault();
      setActive((active + step + matches.length) % matches.length);
    }
    if (event.key === "Enter" && upToDate && matches[active]) choose(matches[active]);
  };
  return (
    <div className="memory-search graph-search" role="search">
      <Search />
      <input
        ref={field}
        type="search"
        role="combobox"
        aria-label="Find an entity"
        aria-keyshortcuts="/"
        aria-expanded={matches.length > 0}
        aria-controls={listId}
        aria-activedescendant={matches[active] && `${listId}-${active}`}
        placeholder="Find a person, project or anything else"
        value={typed}
        onChange={({ target }) => (setTyped(target.value), setActive(0))}
        onKeyDown={press}
      />
      <kbd aria-hidden>/</kbd>
      <div
        id={listId}
        className="menu"
        role={matches.length > 0 ? "listbox" : "status"}
        aria-label="Matches"
        aria-busy={open && !upToDate}
        hidden={!open}
        onMouseDown={(event) => event.preventDefault()}
      >
        {matches.map((match, place) => (
          <div
            key={match.id}
            id={`${listId}-${place}`}
            className="row"
            role="option"
            aria-selected={place === active}
            data-highlighted={place === active || undefined}
            onPointerMove={() => setActive(place)}
            onClick={() => choose(match)}
          >
            <TypeDot type={match.type} /> <span className="one-line grow">{match.name}</span>
            <small>{words(match.type)}</small>
          </div>
        ))}
        {matches.length === 0 && <p>{error instanceof Error ? error.message : "No name starts like that."}</p>}
      </div>
    </div>
  );
}
