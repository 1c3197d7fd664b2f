import type { ReactElement } from "react";
import { api, useGet, type Schema } from "../../api";
import { Button, Checkbox, counted, Loaded, Notice, Section, useDialog, type Question } from "../../ui";
import { candidatesOf, isErased, nameOf, useEveryone, type Member } from "../../directory/members";
import { Fields } from "../fields";
import { Picker } from "../../directory/Picker";

type Hold = Schema<"LegalHold">;

const MOST_NAMED = 5;

function changing(hold: Hold, candidates: Member[]): Question {
  return {
    title: "Legal hold",
    description: "Whatever you release can be erased again, and automatic erasure catches up on it.",
    submit: "Save the hold",
    done: "The legal hold is saved.",
    children: (
      <>
        <Checkbox name="organization" label="Hold everything in the organization" defaultChecked={hold.organization} />
        <Fields legend="Hold these members’ memory">
          <Picker among={candidatesOf(candidates)} initial={hold.members} />
        </Fields>
      </>
    ),
    onSubmit: ({ checked, all }) =>
      api.PUT("/v1/organization/legal-hold", {
        body: { organization: checked("organization"), members: all("chosen") },
      }),
  };
}

function Standing({
  hold: { organization, members = [] },
  everyone,
}: {
  hold: Hold;
  everyone: Member[];
}): ReactElement {
  if (organization) return <Notice tone="warn">Everything in the organization is on hold.</Notice>;
  if (members.length === 0) return <Notice>Nothing is on hold.</Notice>;
  const named = everyone.filter(({ id }) => members.includes(id)).map(nameOf);
  const whose =
    named.length === members.length && named.length <= MOST_NAMED
      ? new Intl.ListFormat("en").format(named)
      : counted(members.length, "member");
  return <Notice tone="warn">The memory of {whose} is on hold.</Notice>;
}

export function LegalHold(): ReactElement {
  const hold = useGet("get", "/v1/organization/legal-hold");
  const everyone = useEveryone();
  const [dialog, ask] = useDialog();
  const change = (hold: Hold) =>
    ask(
      changing(
        hold,
        everyone.filter((member) => !isErased(member) || hold.members?.includes(member.id)),
      ),
    );
  return (
    <Section
      title="Legal hold"
      description="What is on hold cannot be erased by anyone. A hold lets nobody read anything."
      actions={hold.data && <Button onClick={() => change(hold.data)}>Change the hold</Button>}
    >
      <Loaded query={hold}>{(hold) => <Standing hold={hold} everyone={everyone} />}</Loaded>
      {dialog}
    </Section>
  );
}
