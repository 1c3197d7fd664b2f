import { createRef, type ReactElement } from "react";
import { api, data, type Schema } from "../../api";
import { counted, Input, Notice, type Question } from "../../ui";

type Checkpoint = Schema<"Checkpoint">;
type Outcome = Schema<"Verification"> & { checkpoints: number };

function checkpointsIn(text: string): Checkpoint[] {
  try {
    const all: Checkpoint[] = text
      .trim()
      .split(/\s*\n\s*/)
      .map((line) => JSON.parse(line));
    if (all.every(({ signature }) => signature)) return all;
  } catch {
    // It is refused below, like JSON of another shape.
  }
  throw new Error("That is not a file of checkpoints. Choose one that “Save a checkpoint” made.");
}

const picker = createRef<HTMLInputElement>();

function outcome({ intact, events, fault, checkpoints }: Outcome): ReactElement {
  const sound = counted(events, "event");
  return intact ? (
    <Notice tone="good">
      The chain is intact over {sound}
      {checkpoints > 0 && `, and agrees with ${counted(checkpoints, "checkpoint")}`}.
    </Notice>
  ) : (
    <>
      <Notice tone="bad">The check failed. {fault?.replace(/^./, (first) => first.toUpperCase())}.</Notice>
      <p>{events > 0 && `It found ${sound} sound. `}Export the log now, and tell whoever operates this server.</p>
    </>
  );
}

export const checkingChain: Question = {
  title: "Check the chain",
  description: "Each event is sealed to the one before it. The check finds the first that was edited or removed.",
  submit: "Check",
  children: (
    <Input
      ref={picker}
      label="Checkpoints"
      type="file"
      multiple
      hint="Optional. Checkpoints that you saved earlier also show whether the log has been cut short since."
    />
  ),
  async onSubmit(): Promise<Outcome> {
    const texts = await Promise.all([...(picker.current?.files ?? [])].map((file) => file.text()));
    const checkpoints = texts.flatMap(checkpointsIn);
    return {
      ...(await data(api.POST("/v1/audit/verify", { body: { checkpoints } }))),
      checkpoints: checkpoints.length,
    };
  },
  outcome,
};
