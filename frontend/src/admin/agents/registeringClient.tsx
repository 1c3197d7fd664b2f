import { ApiError } from "../../api";
import { Input, Snippet, TextArea, type Question } from "../../ui";
import type { Agent } from "../../directory/agents";

/** The OAuth endpoints are outside the typed API, and word their errors in their own way. */
async function register(client_name: string, redirect_uris: string[]): Promise<string> {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ client_name, redirect_uris }),
  };
  const response = await fetch("/oauth/register", request).catch(() => undefined);
  const reply = await response?.json().catch(() => undefined);
  if (!response?.ok)
    throw new ApiError({ status: response?.status, detail: reply?.error_description ?? reply?.detail });
  return reply.client_id;
}

export function registeringClient(agent: Agent, allow: (client: string) => Promise<unknown>): Question {
  return {
    title: "Register an OAuth client",
    description: `For a client that has no metadata URL. Its id joins the list of clients that may act as ${agent.name}, and those not listed may not.`,
    submit: "Register",
    children: (
      <>
        <Input label="Client’s name" name="name" required />
        <TextArea
          label="Redirect URIs"
          name="uris"
          rows={2}
          required
          hint="One on each line, from the client’s documentation."
        />
      </>
    ),
    async onSubmit({ text, list }) {
      const client = await register(text("name"), list("uris"));
      await allow(client);
      return client;
    },
    outcome: (client: string) => (
      <>
        <p>Set this as the client id wherever the client is installed.</p>
        <Snippet label="client id">{client}</Snippet>
      </>
    ),
  };
}
