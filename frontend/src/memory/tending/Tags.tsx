import { useId, type ReactElement } from "react";
import { Link } from "react-router";
import { api, useAction, type Schema } from "../../api";
import { SearchableTable } from "../../directory/SearchableTable";
import { Empty, Input, Loaded, Menu, options, useDialog } from "../../ui";
import { MemoryTabs } from "../MemoryTabs";
import { useSpace } from "../space";
import { useTags } from "../useTags";

type Tag = Schema<"List_Tag">["items"][number];

export default function Tags(): ReactElement {
  const tags = useTags();
  return (
    <MemoryTabs>
      <Loaded query={tags}>{({ items }) => <TagTable tags={items} />}</Loaded>
    </MemoryTabs>
  );
}

function TagTable({ tags }: { tags: Tag[] }) {
  const { space, within } = useSpace();
  const [dialog, ask] = useDialog();
  const suggestions = useId();

  const correct = (body: Schema<"TagCorrection">) =>
    api.POST("/v1/tags/corrections", { params: { query: { space } }, body });
  const setApart = useAction((name: string) => correct({ name, same_as: null }), "Set apart.");
  const merge = ({ name }: Tag) =>
    ask({
      title: `Merge “${name}”`,
      description: "A filter on either tag then finds both. No memory is changed.",
      submit: "Merge",
      done: "Merged.",
      children: <Input label="It means the same as" name="same_as" list={suggestions} required />,
      onSubmit: (values) => correct({ name, same_as: values.text("same_as") }),
    });

  return (
    <>
      <SearchableTable
        label="Tags"
        search="Find a tag"
        rows={tags}
        text={({ name, variants }) => [name, ...variants].join(" ")}
        empty={<Empty title="No tags yet">Cairn takes tags from each memory’s words, beside those it is given.</Empty>}
        rowKey={({ name }) => name}
        columns={{
          Tag: ({ name }) => <Link to={within("/memories", { tag: name })}>{name}</Link>,
          "Also written": ({ variants }) => variants.join(", "),
          Uses: ({ uses }) => uses.toLocaleString("en"),
          Actions: (tag) => (
            <Menu
              label={`Correct “${tag.name}”`}
              items={[
                { label: "Merge with another…", onSelect: () => merge(tag) },
                ...tag.variants.map((name) => ({
                  label: `Set “${name}” apart`,
                  onSelect: () => setApart.mutate(name),
                })),
              ]}
            />
          ),
        }}
      />
      <datalist id={suggestions}>{options(tags.map(({ name }) => name))}</datalist>
      {dialog}
    </>
  );
}
