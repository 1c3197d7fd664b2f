import type { ReactElement } from "react";
import { Link } from "react-router";
import { api, useActorName, useMe, usePages } from "../../api";
import { opening } from "../../memory/labels";
import { SpacePicker, useSpace } from "../../memory/space";
import { Badge, Empty, Loaded, More, Page, Table, Time } from "../../ui";

export default function Traces(): ReactElement {
  const { space, within } = useSpace();
  const [actorName, { member }] = [useActorName(), useMe()];
  const traces = usePages(["traces", space], (cursor) =>
    api.GET("/v1/traces", { params: { query: { space, cursor } } }),
  );
  const empty = (
    <Empty title="No traces yet">
      When an agent works through a problem with the <code>think</code> tool, its steps are kept here.
    </Empty>
  );
  return (
    <Page
      title="Traces"
      description="How your agents reasoned, step by step. It is private to you, and outside recall."
      actions={<SpacePicker />}
    >
      <Loaded query={traces} empty={empty}>
        {(rows) => (
          <Table
            label="Traces"
            rows={rows}
            rowKey={({ id }) => id}
            columns={{
              "First thought": ({ id, thoughts }) => (
                <Link to={within(`/traces/${id}`)}>{opening(thoughts[0]!.thought, 140)}</Link>
              ),
              State: ({ conclusion_id }) =>
                conclusion_id ? <Badge tone="good">Concluded</Badge> : <Badge>Open</Badge>,
              "Begun by": ({ created_by_agent }) => actorName(member.id, created_by_agent),
              "Last step": ({ updated_at }) => <Time at={updated_at} />,
            }}
          />
        )}
      </Loaded>
      <More pages={traces} />
    </Page>
  );
}
