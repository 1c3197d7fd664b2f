import { useId, type ReactElement } from "react";
import { Link } from "react-router";
import { api, useAction, useGet, type Schema } from "../../api";
import { Empty, Input, Loaded, Menu, options, Table, useDialog, useParam } from "../../ui";
import { MemoryTabs } from "../MemoryTabs";
import { useSpace } from "../space";
import { useFirstFew } from "../useFirstFew";

type Tag = Schema<"List_Tag">["items"][number];

export default function Tags(): ReactElement {
  const { space } = useSpace();
  const tags = useGet("get", "/v1/tags", { params: { query: { space, limit: 1000 } } });
  const empty = <Empty title="No tags yet">Cairn takes tags from each memory’s words, beside those it is given.</Empty>;
  return (
    <MemoryTabs>
      <Loaded query={tags} empty={empty}>
        {({ items }) => <TagTable tags={items} />}
      </Loaded>
    </MemoryTabs>
  );
}

function TagTable({ tags }: { tags: Tag[] }) {
  const { space, within } = useSpace();
  const [sought, setSought] = useParam("q");
  const [dialog, ask] = useDialog();
  const suggestions = useId();
  const holdsSought = (name: string) => name.toLowerCase().includes(sought.toLowerCase());
  const [rows, more] = useFirstFew(
    tags.filter(({ name, variants }) => [name, ...variants].some(holdsSought)),
    100,
  );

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
    <div className="stack">
      <div>
        <input
          type="search"
          aria-label="Find a tag"
          placeholder="Find a tag"
          defaultValue={sought}
          onChange={({ target }) => setSought(target.value.trim())}
        />
      </div>
      {rows.length === 0 ? (
        <Empty title="No tag matches" />
      ) : (
        <Table
          label="Tags"
          rows={rows}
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
      )}
      {more}
      <datalist id={suggestions}>{options(tags.map(({ name }) => name))}</datalist>
      {dialog}
    </div>
  );
}
