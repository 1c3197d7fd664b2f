// How each kind of client is pointed at Cairn.

/** Without a token, the client has the person sign in. */
type Target = { origin: string; mcp: string; token?: string };

export type Client = {
  /** The last part of its address. */
  slug: string;
  name: string;
  /** Its tokens act as this agent, if an admin has registered it. */
  agent?: string;
  /** It is no chat, and cannot sign in. */
  isScript?: boolean;
  instructions: (target: Target) => [what: string, snippet: string][];
};

export const FIRST_MEMORY = "I write commit messages in the imperative mood.";
export const FIRST_QUESTION = "How do I write commit messages?";

const curl = ({ origin, token = "YOUR_TOKEN" }: Target, route: string, body: object) =>
  [
    `curl ${origin}/v1/${route}`,
    `-H 'Authorization: Bearer ${token}'`,
    `-H 'Content-Type: application/json'`,
    `-d '${JSON.stringify(body)}'`,
  ].join(" \\\n  ");

export const CLIENTS: Client[] = [
  {
    slug: "",
    name: "Claude Code",
    agent: "claude-code",
    instructions({ mcp, token }) {
      const add = `claude mcp add --transport http --scope user cairn ${mcp}`;
      return token
        ? [["Run this in a terminal.", `${add} --header 'Authorization: Bearer ${token}'`]]
        : [["Run this in a terminal. Then enter /mcp in Claude Code, and sign in to cairn.", add]];
    },
  },
  {
    slug: "codex",
    name: "Codex",
    agent: "codex",
    instructions({ mcp, token }) {
      const add = `codex mcp add cairn --url ${mcp}`;
      if (!token)
        return [["Run this in a terminal, and allow Codex in the page that opens.", `${add}\ncodex mcp login cairn`]];
      return [
        ["Put this in your shell’s profile, and open a new terminal.", `export CAIRN_AGENT_TOKEN=${token}`],
        ["Run this there.", `${add} --bearer-token-env-var CAIRN_AGENT_TOKEN`],
      ];
    },
  },
  {
    slug: "cursor",
    name: "Cursor",
    agent: "cursor",
    instructions({ mcp, token }) {
      const cairn = { url: mcp, headers: token && { Authorization: `Bearer ${token}` } };
      const what = `Add this to ~/.cursor/mcp.json${token ? "" : ", and sign in when Cursor asks"}.`;
      return [[what, JSON.stringify({ mcpServers: { cairn } }, null, 2)]];
    },
  },
  {
    slug: "mcp",
    name: "MCP",
    instructions: ({ mcp, token }) =>
      token
        ? [
            ["In any MCP client, add a “streamable HTTP” server at this address.", mcp],
            ["Give it this header.", `Authorization: Bearer ${token}`],
          ]
        : [["In any MCP client, add a “streamable HTTP” server at this address, and sign in when it asks.", mcp]],
  },
  {
    slug: "rest",
    name: "REST",
    isScript: true,
    instructions: (target) => [
      ["Store a memory.", curl(target, "memories", { text: FIRST_MEMORY })],
      ["Recall it.", curl(target, "recall", { query: FIRST_QUESTION })],
    ],
  },
];
