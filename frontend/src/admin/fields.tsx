import { useState, type ComponentProps, type ReactElement, type ReactNode } from "react";
import { Checkbox, Input, Snippet } from "../ui";

export function Fields({
  legend,
  hint,
  children,
}: {
  legend: string;
  hint?: string;
  children: ReactNode;
}): ReactElement {
  return (
    <fieldset className="admin-fields">
      <legend>{legend}</legend>
      {children}
      {hint && <small>{hint}</small>}
    </fieldset>
  );
}

/** A value to enter somewhere else, under a caption like a field's label. */
export function ToCopy({
  caption,
  label,
  children,
}: {
  caption: string;
  label: string;
  children: string;
}): ReactElement {
  return (
    <div className="field">
      <span className="admin-caption">{caption}</span>
      <Snippet label={label}>{children}</Snippet>
    </div>
  );
}

type RevealProps = { name: string; label: string; hint?: string; initially: boolean; children: ReactNode };

/** A checkbox with fields that apply only while it is checked. */
export function Reveal({ initially, children, ...checkbox }: RevealProps): ReactElement {
  const [open, setOpen] = useState(initially);
  return (
    <>
      <Checkbox {...checkbox} checked={open} onChange={() => setOpen(!open)} />
      {open && <div className="admin-nested stack">{children}</div>}
    </>
  );
}

/** For the one-word names of agents, service accounts and types. */
export function NameInput(props: ComponentProps<"input">): ReactElement {
  return (
    <Input
      label="Name"
      name="name"
      required
      maxLength={63}
      autoComplete="off"
      hint="Letters, digits, - and _, with no spaces."
      {...props}
    />
  );
}
