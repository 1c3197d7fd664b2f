import { useState, type ReactElement } from "react";
import { api, data, refresh } from "../../api";
import { Checkbox, Input, type Question } from "../../ui";
import { NameInput } from "../fields";
import { MemoryChoice, memoryOf } from "./MemoryChoice";

function NewAgentFields(): ReactElement {
  const [hosted, setHosted] = useState(false);
  return (
    <>
      <NameInput placeholder="support-bot" />
      <Input label="Description" name="description" maxLength={1000} placeholder="Optional" />
      <Checkbox
        name="hosted"
        label="Hosted"
        hint="One application serves many people through it, with a separate memory for each and no private memory. This cannot be changed later."
        checked={hosted}
        onChange={() => setHosted(!hosted)}
      />
      {!hosted && <MemoryChoice />}
    </>
  );
}

export function registering(open: (id: string) => unknown): Question {
  return {
    title: "Register an agent",
    description:
      "Domain owners can then grant it access and, unless it is hosted, members can issue tokens for it. Its name cannot be changed.",
    submit: "Register",
    children: <NewAgentFields />,
    async onSubmit(values) {
      const body = {
        name: values.text("name"),
        description: values.optional("description"),
        ...(values.checked("hosted") ? { hosted: true } : memoryOf(values)),
      };
      const { id } = await data(api.POST("/v1/agents", { body }));
      await refresh();
      await open(id);
    },
  };
}
