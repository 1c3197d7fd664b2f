import "../knowledge.css";
import type { ReactElement } from "react";
import { useNavigate, useParams } from "react-router";
import { api, useAction, useActorName, useGet } from "../../api";
import { Button, day, Facts, Loaded, Menu, Notice, Page, useDialog } from "../../ui";
import {
  failureText,
  isFolder,
  pollInterval,
  scheduleName,
  sourcesAddress,
  useKindName,
  type Connection,
} from "./connection";
import { ConnectionStatus } from "./ConnectionStatus";
import { FolderCommand } from "./FolderCommand";
import { disconnecting, editing, replacingToken } from "./questions";
import { Runs } from "./Runs";

export default function ConnectionPage(): ReactElement {
  const { slug: domain, id } = useParams();
  const navigate = useNavigate();
  const nameOf = useActorName();
  const kindName = useKindName();
  const [dialog, ask] = useDialog();
  const params = { path: { id: id! }, query: { domain } };
  const query = useGet(
    "get",
    "/v1/connections/{id}",
    { params },
    { refetchInterval: ({ state }) => pollInterval(state.data && [state.data]) },
  );
  const sync = useAction(() => api.POST("/v1/connections/{id}/runs", { params }));

  const actions = (connection: Connection) => (
    <>
      {!isFolder(connection) && (
        <Button look="primary" aria-disabled={connection.last_run?.state === "running"} onClick={() => sync.mutate()}>
          Sync now
        </Button>
      )}
      <Menu
        label="More actions"
        items={[
          {
            label: isFolder(connection) ? "Rename" : "Name and schedule",
            onSelect: () => ask(editing(connection, domain)),
          },
          !isFolder(connection) && {
            label: "Replace the token",
            onSelect: () => ask(replacingToken(connection, domain)),
          },
          {
            label: "Disconnect",
            danger: true,
            onSelect: () => ask(disconnecting(connection, domain, () => navigate(sourcesAddress(domain)))),
          },
        ]}
      />
    </>
  );

  return (
    <Page
      title={query.data?.name ?? "Source"}
      parent={["Sources", sourcesAddress(domain)]}
      actions={query.isSuccess && query.data.state !== "removing" && actions(query.data)}
    >
      <Loaded query={query}>
        {(connection) => (
          <>
            {connection.state === "stopped" && (
              <Notice tone="bad">
                It has stopped. {connection.last_run?.failure && failureText(connection.last_run.failure)}
                {!isFolder(connection) && (
                  <Button onClick={() => ask(replacingToken(connection, domain))}>Replace the token</Button>
                )}
              </Notice>
            )}
            <Facts
              facts={{
                Status: <ConnectionStatus {...connection} />,
                Kind: kindName(connection.kind),
                Schedule: !isFolder(connection) && scheduleName(connection.every_seconds),
                Workspace: connection.workspace,
                "Writes as": domain && nameOf(connection.owner_id),
                Connected: day(connection.created_at),
              }}
            />
            {isFolder(connection) && <FolderCommand domain={domain} name={connection.name} />}
            <Runs connection={connection} domain={domain} />
          </>
        )}
      </Loaded>
      {dialog}
    </Page>
  );
}
