import { Copy, Ellipsis } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ComponentProps, ReactElement, ReactNode } from "react";
import { toast } from "./Toasts";

/** Lets a library add a style element under the content security policy. */
export const nonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";

export function Button({
  look,
  ...props
}: ComponentProps<"button"> & { look?: "primary" | "danger" | "quiet" }): ReactElement {
  return <button type="button" className={`button ${look ?? ""}`} {...props} />;
}

export type Tone = "good" | "warn" | "bad" | "accent";

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }): ReactElement {
  return <span className={`badge ${tone ?? ""}`}>{children}</span>;
}

export function Notice({ tone, children }: { tone?: Tone; children: ReactNode }): ReactElement {
  return (
    <div className={`notice ${tone ?? ""}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export type MenuItem = { label: string; onSelect: () => void; danger?: boolean };

/** An item that is false is not offered, and with none there is no menu. */
export function Menu({
  label,
  items,
  trigger,
}: {
  label: string;
  items: (MenuItem | false | null | undefined)[];
  trigger?: ReactElement;
}): ReactNode {
  const offered = items.filter((item): item is MenuItem => Boolean(item));
  if (offered.length === 0) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        {trigger ?? (
          <Button look="quiet" aria-label={label}>
            <Ellipsis />
          </Button>
        )}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" align={trigger ? "start" : "end"} sideOffset={4} collisionPadding={8}>
          {offered.map(({ label, onSelect, danger }) => (
            <DropdownMenu.Item key={label} className={danger ? "danger" : ""} onSelect={onSelect}>
              {label}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

/** Text to copy, such as a command or a token. */
export function Snippet({ label, children }: { label: string; children: string }): ReactElement {
  // Browsers offer no clipboard over plain HTTP.
  const copy = async () => navigator.clipboard.writeText(children);
  const failed = () => toast("Select the text, and copy it yourself.", { failed: true });
  return (
    <div className="snippet">
      <pre aria-label={label} role="group">
        {children}
      </pre>
      <Button look="quiet" aria-label={`Copy ${label}`} onClick={() => copy().then(() => toast("Copied."), failed)}>
        <Copy />
      </Button>
    </div>
  );
}

export function download(name: string, parts: BlobPart[]): void {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(new Blob(parts)),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
