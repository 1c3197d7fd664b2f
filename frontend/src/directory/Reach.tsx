import type { ReactElement } from "react";
import type { Agent } from "./agents";

const deeds = (mayWrite: boolean) => <strong>{mayWrite ? "read, add to, change and forget" : "read"}</strong>;

type Props = { agent: Agent; readOnly: boolean; holder?: "you" | "the account" };

/** What a token or a consent for this agent opens. */
export function Reach({ agent, readOnly, holder = "you" }: Props): ReactElement {
  const own = agent.memory && (
    <>
      {deeds(!readOnly && agent.memory.write !== "disabled")} a memory of its own about {holder}
    </>
  );
  return (
    <>
      {agent.private_memory ? (
        <>
          It can {deeds(!readOnly)} {holder === "you" ? "your" : "the account’s"} private memory.
          {own && <> It can also {own}.</>}
        </>
      ) : (
        <>
          It gets <strong>no private memory</strong>
          {own ? <>. It can {own}.</> : ", and has none of its own."}
        </>
      )}{" "}
      It can read the knowledge that both {holder} and the agent <strong>{agent.name}</strong> may read.
    </>
  );
}
