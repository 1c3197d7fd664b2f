import { useMutation } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { api, type Schema } from "../api";
import { Button, Notice } from "../ui";
import { leaveForProvider } from "./destination";

export function SingleSignOn({
  request,
  next,
  alone,
}: {
  request: Schema<"SsoStart">;
  next: string;
  /** There is no other way in. */
  alone?: boolean;
}): ReactElement {
  const start = useMutation({
    mutationFn: async () => {
      if (!request.organization) throw new Error("Enter your organization first.");
      await leaveForProvider(api.POST("/v1/sso/start", { body: request }), next);
    },
  });
  return (
    <>
      <div className="row buttons">
        <Button look={alone ? "primary" : undefined} disabled={start.isPending} onClick={() => start.mutate()}>
          Use single sign-on
        </Button>
      </div>
      {start.error && <Notice tone="bad">{start.error.message}</Notice>}
    </>
  );
}
