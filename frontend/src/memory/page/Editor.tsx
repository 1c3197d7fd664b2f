import { useState, type ReactElement } from "react";
import { api, ApiError } from "../../api";
import { Button, Form, type Values } from "../../ui";
import { Changes } from "../Changes";
import type { Memory } from "../labels";
import { MemoryFields, untouched, written, type Written } from "../MemoryFields";
import { readMemory } from "../reading";
import { useTarget } from "./target";

export function Editor({ memory, onClose }: { memory: Memory; onClose: () => void }): ReactElement {
  const params = useTarget(memory.id);
  const [opened] = useState(memory);
  const [newer, setNewer] = useState<Memory>();

  const save = async (values: Values) => {
    // Only what was changed here is sent, so that another's changes to the rest stand.
    const changed = Object.entries(written(values)).filter(
      ([field, value]) => String(value ?? "") !== String(untouched(opened)[field as keyof Written] ?? ""),
    );
    const body = { ...Object.fromEntries(changed), revision: (newer ?? opened).revision };
    try {
      if (changed.length > 0) await api.PATCH("/v1/memories/{id}", { params, body });
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "stale_revision")) throw error;
      setNewer(await readMemory(memory.id, params.query.space));
      throw new Error("This memory was changed while you wrote. Take in what you want of that, and save again.", {
        cause: error,
      });
    }
    onClose();
  };
  return (
    <Form
      submit={newer ? "Save my version" : "Save"}
      done="Saved."
      onSubmit={save}
      beside={<Button onClick={onClose}>Cancel</Button>}
    >
      <MemoryFields from={opened} />
      {newer && (
        <section className="card stack" aria-label="Changed meanwhile">
          <strong>Changed meanwhile</strong>
          <Changes before={opened} after={newer} />
        </section>
      )}
    </Form>
  );
}
