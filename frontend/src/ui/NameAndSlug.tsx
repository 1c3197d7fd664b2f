import { useState, type ReactElement } from "react";
import { Input } from "./fields";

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

type Props = { slugHint: string; initial?: { name: string; slug: string } };

/** The fields `name` and `slug`. The slug follows the name until it is given. */
export function NameAndSlug({ slugHint, initial }: Props): ReactElement {
  const [name, setName] = useState(initial?.name ?? "");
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
        hint={slugHint}
        value={slug ?? slugOf(name)}
        onChange={(event) => setSlug(event.target.value)}
      />
    </>
  );
}
