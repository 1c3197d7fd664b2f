import type { ReactElement } from "react";
import { api, queries, SESSION_KEY } from "../api";
import { Badge, Button, Checkbox, day, Loaded, Section, Table, Time, useDialog, useParam, words } from "../ui";
import type { Question } from "../ui";
import { isLive, useCredentials, useUsableAgents, type Credential } from "./access";
import { issuing } from "./issuing";
import { Limits } from "./Limits";

const KINDS: Partial<Record<Credential["kind"], string>> = {
  session: "Browser session",
  consent: "Connected program",
  run: "Agent’s run",
  host: "Application’s credential",
  recovery: "Sign-in link",
};

const kindOf = ({ kind }: Credential) => KINDS[kind] ?? words(kind);
const labelOf = (credential: Credential) => credential.name ?? kindOf(credential);

function revoking(credential: Credential): Question {
  const isSession = credential.kind === "session";
  return {
    title: isSession ? "Revoke this session?" : `Revoke ${labelOf(credential)}?`,
    description: isSession
      ? "Its browser is signed out at once, even if it is this one."
      : "Whatever uses it loses access at once.",
    submit: "Revoke",
    done: "Revoked.",
    danger: true,
    async onSubmit() {
      await api.DELETE("/v1/credentials/{id}", { params: { path: { id: credential.id } } });
      if (isSession) await queries.invalidateQueries({ queryKey: SESSION_KEY });
    },
  };
}

export default function Credentials(): ReactElement {
  const [dialog, ask] = useDialog();
  const [ended, showEnded] = useParam("ended");
  const [credentials, agents] = [useCredentials(), useUsableAgents()];
  return (
    <Section
      title="Credentials"
      description="The tokens, programs and browsers that can reach your memory."
      actions={
        <Button look="primary" disabled={!agents} onClick={() => agents && ask(issuing(agents))}>
          New token
        </Button>
      }
    >
      <Loaded query={credentials}>
        {(all) => (
          <>
            <Table
              label="Credentials"
              rows={ended ? all : all.filter(isLive)}
              rowKey={({ id }) => id}
              columns={{
                Name: (one) => (
                  <>
                    <bdi>{labelOf(one)}</bdi> <Limits of={one} />
                    <small>
                      {one.name ? `${kindOf(one)}, created` : "Created"} <Time at={one.created_at} />
                    </small>
                  </>
                ),
                "Acts as": ({ agent }) => agent ?? "You",
                "Last used": ({ last_used_at }) => (last_used_at ? <Time at={last_used_at} /> : "Never"),
                Expires: (one) =>
                  isLive(one) ? day(one.expires_at) : <Badge>{one.revoked_at ? "Revoked" : "Expired"}</Badge>,
                Actions: (one) =>
                  isLive(one) && (
                    <Button aria-label={`Revoke ${labelOf(one)}`} onClick={() => ask(revoking(one))}>
                      Revoke
                    </Button>
                  ),
              }}
            />
            {!all.every(isLive) && (
              <Checkbox
                label="Show revoked and expired tokens"
                defaultChecked={Boolean(ended)}
                onChange={({ target }) => showEnded(target.checked ? "1" : "")}
              />
            )}
          </>
        )}
      </Loaded>
      {dialog}
    </Section>
  );
}
