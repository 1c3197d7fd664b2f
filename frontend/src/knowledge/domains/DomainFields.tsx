import { useState, type ReactElement } from "react";
import type { Schema } from "../../api";
import { Input, TextArea, type Values } from "../../ui";

type Described = Omit<Schema<"NewDomain">, "visibility">;

const slugOf = (name: string): string =>
  (
    name
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? []
  )
    .join("-")
    .slice(0, 63);

export function DomainFields({ initial }: { initial?: Described }): ReactElement {
  const [name, setName] = useState(initial?.name ?? "");
  // It follows the name until it is given.
  const [slug, setSlug] = useState(initial?.slug);
  return (
    <>
      <Input
        label="Name"
        name="name"
        required
        autoFocus={!initial}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <Input
        label="Slug"
        name="slug"
        required
        maxLength={63}
        hint="Links, commands and agents name the domain by this."
        value={slug ?? slugOf(name)}
        onChange={(event) => setSlug(event.target.value)}
      />
      <TextArea label="Description" name="description" rows={2} defaultValue={initial?.description ?? ""} />
      <Input
        label="Labels"
        name="labels"
        hint="With commas between them. They organize domains, and give no access."
        defaultValue={initial?.labels?.join(", ")}
      />
    </>
  );
}

export function describedBy(values: Values): Described {
  return {
    name: values.text("name"),
    slug: values.text("slug"),
    description: values.optional("description"),
    labels: values.list("labels"),
  };
}
