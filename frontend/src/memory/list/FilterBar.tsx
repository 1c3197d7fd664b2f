import type { ReactElement } from "react";
import { Button, options, useParam, words } from "../../ui";
import { DateField } from "../DateField";
import { kindChoices, STATUSES } from "../labels";
import { useWorkspaces } from "../MemoryFields";
import { useTags } from "../useTags";
import { useFilters } from "./useFilters";

type Choice = [value: string, label: string];

const MOST_TAGS = 100;

const worded = (names: string[]) => names.map((name): Choice => [name, words(name)]);
const verbatim = (names: string[]) => names.map((name): Choice => [name, name]);

function Filter({ name, label, any, choices }: { name: string; label: string; any?: string; choices: Choice[] }) {
  const [value, set] = useParam(name);
  const unlisted = value && !choices.some(([choice]) => choice === value) ? [value] : [];
  return (
    <select
      aria-label={label}
      className={value ? "chosen" : ""}
      value={value}
      onChange={({ target }) => set(target.value)}
    >
      {options([["", any ?? label], ...choices, ...unlisted])}
    </select>
  );
}

export function FilterBar(): ReactElement {
  const { narrowed, clear } = useFilters();
  const [date, setDate] = useParam("date");
  const tags = useTags().data?.items.slice(0, MOST_TAGS) ?? [];
  return (
    <div className="row memory-filters" role="group" aria-label="Filters">
      <Filter name="show" label="Show" any="Current" choices={worded(["archived", "forgotten"])} />
      <Filter name="kind" label="Kind" choices={kindChoices()} />
      <Filter name="review" label="Review" choices={worded(["unreviewed", "reviewed", "rejected"])} />
      <Filter name="status" label="Status" choices={worded(Object.keys(STATUSES))} />
      <Filter name="workspace" label="Workspace" choices={verbatim(useWorkspaces())} />
      <Filter name="tag" label="Tag" choices={verbatim(tags.map(({ name }) => name).sort())} />
      <span className="row">
        <Filter name="past" label="The past" any="True on" choices={[["known", "Known on"]]} />
        <DateField date={date} onChange={setDate} />
      </span>
      {narrowed && (
        <Button look="quiet" onClick={clear}>
          Clear
        </Button>
      )}
    </div>
  );
}
