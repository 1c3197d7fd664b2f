import { useId, type ReactElement } from "react";
import { useGet } from "../api";
import { Input, options, Select, TextArea, type Values } from "../ui";
import { kindChoices, type Memory } from "./labels";
import { useSpace } from "./space";

export type Written = Pick<Memory, "text" | "title" | "kind" | "workspace" | "tags">;

export const written = (values: Values): Written => ({
  text: values.raw("text"),
  title: values.optional("title"),
  kind: values.text("kind"),
  workspace: values.optional("workspace"),
  tags: values.list("tags"),
});

export function useWorkspaces(): string[] {
  const { space } = useSpace();
  return useGet("get", "/v1/workspaces", { params: { query: { space } } }).data?.items.map(({ name }) => name) ?? [];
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
      <datalist id={suggestions}>{options(workspaces)}</datalist>
    </>
  );
}
