const element = (id) => document.getElementById(id);

// The address bar names only a code, so a crafted link cannot put its own words on this page.
const ssoErrors = new Map([
  ["sso_expired", "That sign-in expired, or began in another browser. Try again."],
  ["not_a_member", "That identity belongs to no member here. Ask an admin for an invitation."],
  ["identity_taken", "That identity belongs to another member."],
  ["unauthenticated", "Your link or your membership is no longer valid."],
]);

// Single sign-on comes back to the front page, so a client's request waits in this tab's storage.
const PENDING_CONSENT = "pending-consent";
const asksConsent = location.pathname.startsWith("/oauth/");
const asksForTerminal = location.pathname === "/device";

let csrfToken = "";

async function call(method, path, body) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": csrfToken };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) });
  const reply = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Error(reply.detail, { cause: reply.code });
  return reply;
}

function showError(error) {
  const sentence = error.message.replace(/^(\w+): /, (_, field) => `The ${field.replaceAll("_", " ")} `);
  element("error").textContent = sentence[0].toUpperCase() + sentence.slice(1);
}

// Shows one form, and runs the action named by the value of the button that submits it.
function show(id, actions) {
  for (const form of document.forms) form.hidden = form.id !== id;
  element(id).onsubmit = (event) => {
    event.preventDefault();
    element("error").textContent = "";
    actions[event.submitter.value](Object.fromEntries(new FormData(event.target))).catch(showError);
  };
}

async function goTo(path, body) {
  location.assign((await call("POST", path, body)).url);
}

async function signOut() {
  await call("DELETE", "/v1/session");
  location.reload();
}

function showSignIn() {
  if (asksConsent) {
    const resource = new URLSearchParams(location.search).get("resource") ?? "";
    const named = location.pathname.match(/^\/oauth\/([^/]+)\/authorize$/) ?? resource.match(/\/mcp\/([^/]+)\/?$/);
    element("sign-in").elements.organization.value = named?.[1] ?? "";
  } else if (asksForTerminal) {
    element("sign-in").elements.organization.value = new URLSearchParams(location.search).get("organization") ?? "";
  }
  show("sign-in", {
    password: async (fields) => signedIn(await call("POST", "/v1/session", fields)),
    sso: ({ organization }) => {
      if (asksConsent || asksForTerminal) sessionStorage.setItem(PENDING_CONSENT, location.href);
      return goTo("/v1/sso/start", { organization });
    },
  });
}

async function signedIn(session) {
  csrfToken = session.csrf_token;
  const pending = sessionStorage.getItem(PENDING_CONSENT);
  sessionStorage.removeItem(PENDING_CONSENT);
  if (asksConsent) await showConsent(session.me);
  else if (asksForTerminal) showDevice(session.me);
  else if (pending) location.replace(pending);
  else showAccount(session.me);
}

async function showConsent(me) {
  const url = location.href;
  const offer = await call("POST", "/v1/consents/inspect", { url }).catch((error) => {
    for (const form of document.forms) form.hidden = true;
    if (error.cause === "other_organization") showSignIn();
    throw error;
  });
  element("client").textContent = offer.client_name;
  element("client-origin").textContent = [
    offer.client_host ? `It is described by ${offer.client_host}.` : "It chose this name itself, and nobody has checked it.",
    `Access goes to ${offer.redirect_host ?? "a program on this computer"}.`,
    "Allow it only if you have just asked it to connect.",
  ].join(" ");
  element("agent").replaceChildren(...offer.agents.map((name) => new Option(name)));
  element("agent-choice").hidden = offer.agents.length < 2;
  element("limit").hidden = offer.read_only;
  const describeAccess = () => {
    const { agent, read_only } = element("consent").elements;
    element("access").textContent =
      `It can ${offer.read_only || read_only.checked ? "read" : "read, add to, change and forget"} the private memory of ` +
      `${me.member.email} in ${me.organization.slug}, and read the knowledge that both you and the agent ${agent.value} may read.`;
  };
  element("consent").onchange = describeAccess;
  describeAccess();
  const decide = (approve) => (fields) =>
    goTo("/v1/consents", { url, approve, agent: fields.agent, read_only: "read_only" in fields });
  show("consent", { approve: decide(true), deny: decide(false), "sign-out": signOut });
}

function showDevice(me) {
  const wanted = new URLSearchParams(location.search).get("organization");
  if (wanted && wanted !== me.organization.slug) return showSignIn();
  element("device-access").textContent =
    `The terminal will be able to do all that ${me.member.email} can. ` +
    "Enter only a code from your own terminal, and never one that someone sent you.";
  const decide = (approve) => async ({ user_code }) => {
    const { name } = await call("POST", "/v1/device/decision", { user_code, approve });
    element("device").hidden = true;
    element("outcome").textContent = `${name} ${approve ? "is signed in" : "was refused"}. You can close this page.`;
  };
  show("device", { approve: decide(true), deny: decide(false) });
}

function showAccount(me) {
  history.replaceState(null, "", "/");
  element("who").textContent = `You are signed in to ${me.organization.slug} as ${me.member.email}.`;
  show("account", {
    token: async () => {
      element("token").textContent = (await call("POST", "/v1/credentials", {})).token;
    },
    link: () => goTo("/v1/me/identity"),
    "sign-out": signOut,
  });
}

async function showJoin(token) {
  const offer = await call("POST", "/v1/links/inspect", { token });
  element("offer").textContent = `This link signs you in to ${offer.organization.slug} as ${offer.email}.`;
  element("username").value = offer.email;
  element("new-password").hidden = !offer.password;
  element("redeem").hidden = !offer.password && !offer.recovery;
  element("join-sso").hidden = !offer.single_sign_on;
  show("join", {
    link: async ({ password }) => {
      await signedIn(await call("POST", "/v1/links/redeem", { token, password: password || null }));
    },
    sso: () => goTo("/v1/sso/start", { organization: offer.organization.slug, token }),
  });
}

const fragment = location.hash.slice(1);
if (location.pathname === "/join" && fragment) {
  showJoin(fragment).catch((error) => {
    showError(error);
    showSignIn();
  });
} else {
  if (fragment) showError({ message: ssoErrors.get(fragment) ?? "Single sign-on failed. Try again." });
  call("GET", "/v1/session").then(signedIn, showSignIn).catch(showError);
}
