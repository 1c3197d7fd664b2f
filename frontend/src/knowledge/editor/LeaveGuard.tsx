import { useEffect, type ReactNode } from "react";
import { useBlocker } from "react-router";
import { Button, Dialog } from "../../ui";
import type { Drafting } from "./useDraft";

export function LeaveGuard({ hasChanges, discard }: Drafting): ReactNode {
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) => currentLocation.pathname !== nextLocation.pathname && hasChanges(),
  );
  useEffect(() => {
    const warn = (event: Event) => hasChanges() && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [hasChanges]);
  if (blocker.state !== "blocked") return null;
  const leave = () => {
    discard();
    blocker.proceed();
  };
  return (
    <Dialog title="Leave without saving?" description="Your changes will be lost." onClose={blocker.reset}>
      <div className="row buttons">
        <Button look="primary" onClick={blocker.reset}>
          Keep editing
        </Button>
        <Button onClick={leave}>Discard changes</Button>
      </div>
    </Dialog>
  );
}
