import { useId, useState, type ReactElement } from "react";
import { useGet } from "../api";
import { Checkbox, Input, options, Select, TextArea, type Values } from "../ui";
import { clockOf } from "./days";
import { kindChoices, type Memory } from "./labels";
import { useSpace } from "./space";

export type Written = Pick<Memory, "text" | "title" | "kind" | "workspace" | "tags" | "expires_at">;

const expiryAt = (clock?: string | null) => (clock ? new Date(clock).toISOString() : null);

/** What the fields give if they are left alone. They hold an expiry only to the minute. */
export const untouched = (memory: Written): Written => ({
  ...memory,
  expires_at: expiryAt(memory.expires_at && clockOf(memory.expires_at)),
});

export const written = (values: Values): Written => ({
  text: values.raw("text"),
  title: values.optional("title"),
  kind: values.text("kind"),
  workspace: values.optional("workspace"),
  tags: values.list("tags"),
  expires_at: expiryAt(values.optional("expires_at")),
});

export function useWorkspaces(): string[] {
  const { space } = useSpace();
  return useGet("get", "/v1/workspaces", { params: { query: { space } } }).data?.items.map(({ name }) => name) ?? [];
}

function ExpiryField({ initial }: { initial?: string | null }): ReactElement {
  const [expires, setExpires] = useState(Boolean(initial));
  const [now] = useState(Date.now);
  return (
    <>
      <Checkbox label="Let it expire" checked={expires} onChange={() => setExpires(!expires)} />
      {expires && (
        <Input
          label="Expires"
          name="expires_at"
          type="datetime-local"
          required
          min={clockOf(now)}
          max="9999-01-01T00:00"
          defaultValue={initial ? clockOf(initial) : ""}
          hint="In your time zone. It is then forgotten, and can be restored."
        />
      )}
    </>
  );
}

export function MemoryFields({ from }: { from?: Written }): ReactElement {
  const [workspaces, suggestions] = [useWorkspaces(), useId()];
  const rows = Math.min(20, 4 + (from?.text.split("\n").length ?? 0));
  return (
    <>
      <TextArea label="Text" name="text" rows={rows} defaultValue={from?.text} required autoFocus />
      <div className="columns">
        <Input label="Title" name="title" placeholder="Optional" defaultValue={from?.title ?? ""} />
        <Select label="Kind" name="kind" choices={kindChoices(from?.kind)} defaultValue={from?.kind} />
      </div>
      <div className="columns">
        <Input
          label="Workspace"
          name="workspace"
          placeholder="All of them"
          list={suggestions}
          defaultValue={from?.workspace ?? ""}
        />
        <Input label="Tags" name="tags" placeholder="With commas between" defaultValue={from?.tags.join(", ")} />
      </div>
      <ExpiryField initial={from?.expires_at} />
      <datalist id={suggestions}>{options(workspaces)}</datalist>
    </>
  );
}
