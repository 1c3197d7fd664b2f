import { useMutation } from "@tanstack/react-query";
import type { FormEvent, ReactElement, ReactNode } from "react";
import { signOut, useAction } from "../api";
import { Button, Notice, Values } from "../ui";

/** A request to allow or deny. What `decide` gives back is shown in its place. */
export function Decision({
  decide,
  children,
}: {
  decide: (approve: boolean, values: Values) => Promise<ReactNode>;
  children: ReactNode;
}): ReactNode {
  const decision = useMutation({
    mutationFn: (values: Values) => decide(values.text("decision") === "allow", values),
  });
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget, (event.nativeEvent as SubmitEvent).submitter);
    if (!decision.isPending) decision.mutate(new Values(form));
  };
  if (decision.isSuccess) return <div role="status">{decision.data}</div>;
  return (
    <form className="stack" onSubmit={submit}>
      {children}
      {decision.error && <Notice tone="bad">{decision.error.message}</Notice>}
      <div className="row buttons">
        <Button type="submit" name="decision" value="allow" look="primary" aria-disabled={decision.isPending}>
          Allow
        </Button>
        <Button type="submit" name="decision" value="deny" aria-disabled={decision.isPending}>
          Deny
        </Button>
      </div>
      <AnotherAccount />
    </form>
  );
}

export function AnotherAccount(): ReactElement {
  const leave = useAction(() => signOut(location.pathname + location.search));
  return (
    <Button look="quiet" onClick={() => leave.mutate()}>
      Use another account
    </Button>
  );
}
