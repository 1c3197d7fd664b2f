import { X } from "lucide-react";
import { useRef, useState, type ReactElement } from "react";
import { api, data, setSession } from "../api";
import { Button, Form, Input, type Values } from "../ui";
import { forgetOrganization, knownOrganizations, type KnownOrganization } from "./organizations";
import { SingleSignOn } from "./SingleSignOn";

export function SignInForm({
  wanted,
  current,
  next = location.pathname + location.search,
  onSignedIn,
}: {
  /** The organization that a link asks for. */
  wanted?: string;
  /** The one that is being left. */
  current?: string;
  /** Where single sign-on leads. By default, back here. */
  next?: string;
  onSignedIn?: () => void;
}): ReactElement {
  const offered = () => knownOrganizations().filter(({ slug }) => (wanted ? slug === wanted : slug !== current));
  const [known, setKnown] = useState(offered);
  const [slug, setSlug] = useState(wanted || (known[0]?.slug ?? ""));
  const [email, setEmail] = useState(known[0]?.email ?? "");
  const password = useRef<HTMLInputElement>(null);

  const choose = (one: KnownOrganization) => {
    setSlug(one.slug);
    setEmail(one.email);
    password.current?.focus();
  };
  const remove = (one: KnownOrganization) => {
    forgetOrganization(one.slug);
    setKnown(offered());
    if (one.slug !== slug) return;
    setSlug("");
    setEmail("");
  };
  const signIn = async ({ raw }: Values) => {
    const body = { organization: slug.trim(), email, password: raw("password") };
    setSession(await data(api.POST("/v1/session", { body })));
    onSignedIn?.();
  };

  return (
    <>
      {!wanted && known.length > 0 && (
        <ul className="known-organizations" aria-label="Used in this browser">
          {known.map((one) => (
            <li key={one.slug}>
              <button type="button" className="who" aria-pressed={one.slug === slug} onClick={() => choose(one)}>
                <span>
                  <strong>{one.name}</strong>
                  <small>{one.email}</small>
                </span>
              </button>
              <Button look="quiet" aria-label={`Remove ${one.name} from this list`} onClick={() => remove(one)}>
                <X />
              </Button>
            </li>
          ))}
        </ul>
      )}
      <div className="stack">
        <Form submit="Sign in" onSubmit={signIn}>
          <Input
            label="Organization"
            name="organization"
            placeholder="Its short name, such as acme"
            required
            autoCapitalize="none"
            spellCheck={false}
            autoFocus={!slug}
            value={slug}
            onChange={(event) => setSlug(event.target.value)}
          />
          <Input
            label="Email"
            name="email"
            type="email"
            required
            autoComplete="username"
            autoFocus={Boolean(slug) && !email}
            value={email}
            onChange={(event) => setEmail(event.target.value)}
          />
          <Input
            label="Password"
            name="password"
            type="password"
            required
            autoComplete="current-password"
            autoFocus={Boolean(email)}
            ref={password}
          />
        </Form>
        <SingleSignOn request={{ organization: slug.trim() }} next={next} />
      </div>
    </>
  );
}
