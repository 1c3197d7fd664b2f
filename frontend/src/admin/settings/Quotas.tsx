import type { ReactElement } from "react";
import { api, useGet } from "../../api";
import { Form, Input, Loaded, Section, type Values } from "../../ui";
import { StorageUse } from "../StorageUse";

const MB = 1_000_000;

function save({ number }: Values): Promise<unknown> {
  const megabytes = number("megabytes");
  return api.PUT("/v1/organization/storage", {
    body: { space_quota_bytes: megabytes === null ? null : Math.round(megabytes * MB) },
  });
}

export default function Quotas(): ReactElement {
  return (
    <Loaded query={useGet("get", "/v1/organization/storage")}>
      {(storage) => (
        <>
          <Section
            title="The organization"
            description="Every revision counts, so erasing frees storage and forgetting does not. The server’s operator sets this limit."
          >
            <StorageUse storage={storage} />
          </Section>
          <Section
            title="Each space"
            description="One limit for each member’s memory, each agent’s own memory and each domain."
          >
            <div className="admin-form">
              <Form submit="Save" done="Saved." onSubmit={save}>
                <Input
                  name="megabytes"
                  label="Limit, in MB"
                  hint="A space that is over it keeps what it has, and takes no more."
                  type="number"
                  min={0}
                  max={1e9}
                  step="any"
                  placeholder="No limit"
                  defaultValue={storage.space_quota_bytes == null ? "" : storage.space_quota_bytes / MB}
                />
              </Form>
            </div>
          </Section>
        </>
      )}
    </Loaded>
  );
}
