import type { ReactElement } from "react";
import { api, useGet } from "../../api";
import { Checkbox, Form, Loaded, Section, type Values } from "../../ui";

function save({ checked }: Values): Promise<unknown> {
  return api.PUT("/v1/organization/oauth", {
    body: { dynamic_registration: checked("registered"), metadata_documents: checked("documented") },
  });
}

export function OauthClients(): ReactElement {
  return (
    <Section
      title="OAuth clients"
      description="Which MCP clients may ask members for consent. One that an agent lists always may, and consents already given stay."
    >
      <Loaded query={useGet("get", "/v1/organization/oauth")}>
        {(settings) => (
          <Form submit="Save" done="Saved." onSubmit={save}>
            <Checkbox
              name="registered"
              label="Clients that register themselves"
              hint="They choose their own name."
              defaultChecked={settings.dynamic_registration}
            />
            <Checkbox
              name="documented"
              label="Clients that publish their metadata"
              hint="They are known by the https address at which they publish it."
              defaultChecked={settings.metadata_documents}
            />
          </Form>
        )}
      </Loaded>
    </Section>
  );
}
