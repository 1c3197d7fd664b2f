/** Calls a tool as an MCP client would, and gives back the HTTP status and the result. */
export async function callTool(url, authorization, name, input) {
  const response = await fetch(url, {
    method: "POST",
    headers: { authorization, "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } }),
  });
  return { status: response.status, text: await response.text() };
}
