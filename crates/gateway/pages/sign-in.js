const element = (id) => document.getElementById(id);

// The address bar names only a code, so a crafted link cannot put its own words on this page.
const ssoErrors = new Map([
  ["sso_expired", "That sign-in expired, or began in another browser. Try again."],
  ["not_a_member", "That identity belongs to no member here. Ask an admin for an invitation."],
  ["identity_taken", "That identity belongs to another member."],
  ["unauthenticated", "Your link or your membership is no longer valid."],
]);

let csrfToken = "";

async function call(method, path, body) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": csrfToken };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) });
  const reply = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

function showError(error) {
  const sentence = error.message.replace(/^(\w+): /, (_, field) => `The ${field.replace("_", " ")} `);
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

async function goToProvider(path, body) {
  location.assign((await call("POST", path, body)).url);
}

function showSignIn() {
  show("sign-in", {
    password: async (fields) => showAccount(await call("POST", "/v1/session", fields)),
    sso: ({ organization }) => goToProvider("/v1/sso/start", { organization }),
  });
}

function showAccount({ csrf_token, me }) {
  csrfToken = csrf_token;
  history.replaceState(null, "", "/");
  element("who").textContent = `You are signed in to ${me.organization.slug} as ${me.member.email}.`;
  show("account", {
    token: async () => {
      element("token").textContent = (await call("POST", "/v1/credentials", {})).token;
    },
    link: () => goToProvider("/v1/me/identity"),
    "sign-out": async () => {
      await call("DELETE", "/v1/session");
      location.reload();
    },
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
      showAccount(await call("POST", "/v1/links/redeem", { token, password: password || null }));
    },
    sso: () => goToProvider("/v1/sso/start", { organization: offer.organization.slug, token }),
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
  call("GET", "/v1/session").then(showAccount, showSignIn);
}
