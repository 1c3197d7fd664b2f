import type { ReactElement } from "react";
import { api, data, type Schema } from "../../api";
import { Checkbox, Input, Select, type Question } from "../../ui";
import { isFolder, scheduleName, useServices, type Connection, type Service } from "./connection";

const SCHEDULES = [900, 3600, 21_600, 86_400, 0];

function ScheduleField({ seconds }: { seconds: number }): ReactElement {
  const choices = [...new Set([...SCHEDULES, seconds])].map((one) => [String(one), scheduleName(one)] as const);
  return <Select label="Schedule" name="schedule" defaultValue={seconds} choices={choices} />;
}

function TokenField({ kind }: { kind: string }): ReactElement {
  const hint = `${useServices().find(({ id }) => id === kind)?.credential ?? ""} It is kept encrypted, and never shown again.`;
  return <Input label="Token" name="token" type="password" autoComplete="off" required hint={hint} />;
}

export function connecting(service: Service, domain: string | undefined, then: (id: string) => unknown): Question {
  return {
    title: `Connect ${service.name}`,
    description: domain
      ? "Everyone who can read this domain can read what it brings."
      : "What it brings goes into your private memory.",
    children: (
      <>
        <TokenField kind={service.id} />
        <Input label="Name" name="name" required defaultValue={service.name} />
        <ScheduleField seconds={3600} />
        {!domain && <Input label="Workspace" name="workspace" hint="Leave it empty to recall this in every project." />}
      </>
    ),
    submit: "Connect",
    async onSubmit(values) {
      const body = {
        kind: service.id,
        name: values.text("name"),
        credential: values.text("token"),
        every_seconds: values.number("schedule"),
        workspace: values.optional("workspace"),
      };
      await then((await data(api.POST("/v1/connections", { params: { query: { domain } }, body }))).id);
    },
  };
}

function change(id: string, domain: string | undefined, body: Schema<"ConnectionPatch">): Promise<unknown> {
  return api.PATCH("/v1/connections/{id}", { params: { path: { id }, query: { domain } }, body });
}

export function editing(connection: Connection, domain?: string): Question {
  return {
    title: `Edit ${connection.name}`,
    children: isFolder(connection) ? (
      <Input
        label="Name"
        name="name"
        required
        defaultValue={connection.name}
        hint="The sync command must then give this name."
      />
    ) : (
      <>
        <Input label="Name" name="name" required defaultValue={connection.name} />
        <ScheduleField seconds={connection.every_seconds ?? 0} />
      </>
    ),
    submit: "Save",
    onSubmit: (values) =>
      change(connection.id, domain, { name: values.text("name"), every_seconds: values.number("schedule") }),
  };
}

export function replacingToken({ id, kind }: Connection, domain?: string): Question {
  return {
    title: "Replace the token",
    description: "It syncs at once, and in your name from then on.",
    children: <TokenField kind={kind} />,
    submit: "Replace",
    onSubmit: (values) => change(id, domain, { credential: values.text("token") }),
  };
}

export function disconnecting({ id, name }: Connection, domain: string | undefined, then: () => unknown): Question {
  const choice = { type: "radio", name: "content", required: true };
  return {
    title: `Disconnect ${name}?`,
    description: "It stops syncing. What should become of what it brought?",
    children: (
      <>
        <Checkbox {...choice} value="keep" label="Keep it" hint="It stays here, and can be edited." />
        <Checkbox {...choice} value="remove" label="Remove it" hint="It is erased with its history, for good." />
      </>
    ),
    submit: "Disconnect",
    danger: true,
    done: "Disconnected.",
    async onSubmit(values) {
      const content = values.text("content") as "keep" | "remove";
      await api.DELETE("/v1/connections/{id}", { params: { path: { id }, query: { domain, content } } });
      await then();
    },
  };
}
