import type { ReactElement } from "react";
import { Button } from "../../ui";

export function ChoiceButton({
  choice: { key, label },
  look,
  onClick,
}: {
  choice: { key: string; label: string };
  look?: "primary" | "quiet";
  onClick: () => void;
}): ReactElement {
  const hasKey = key.length === 1;
  return (
    <Button look={look} aria-keyshortcuts={hasKey ? key : undefined} onClick={onClick}>
      {label}
      {hasKey && <kbd aria-hidden>{key.toUpperCase()}</kbd>}
    </Button>
  );
}
