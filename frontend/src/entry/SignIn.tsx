import { useEffect, useState, type ReactElement } from "react";
import { Link, Navigate, useLocation } from "react-router";
import { Loaded, Loading, Notice } from "../ui";
import { Card, Heading } from "./Card";
import { destination, forgetDestination } from "./destination";
import { useRememberedSession } from "./organizations";
import { SignInForm } from "./SignInForm";

// The address bar names only a code, so a crafted link cannot put its own words on this page.
const FAILURES = new Map([
  ["#sso_expired", "That sign-in expired, or began in another browser. Try again."],
  ["#not_a_member", "That identity belongs to no member here. Ask an admin for an invitation."],
  ["#identity_taken", "That identity belongs to another member."],
  ["#unauthenticated", "Your link or your membership is no longer valid."],
]);

export default function SignIn(): ReactElement {
  const { search, hash, state } = useLocation();
  const params = new URLSearchParams(search);
  const [next] = useState(() => destination(params.get("next")));
  const [justSignedIn, setJustSignedIn] = useState(false);
  const session = useRememberedSession();
  const me = session.data?.me;
  const switching = params.has("switch");
  const failure = hash && (FAILURES.get(hash) ?? "Single sign-on failed. Try again.");
  useEffect(forgetDestination, []);

  if (me && (justSignedIn || !(switching || failure)))
    return (
      <Card>
        <Loading />
        <Navigate to={next} replace />
      </Card>
    );
  return (
    <Card>
      <Heading title={switching ? "Switch organization" : "Sign in"}>
        {switching && "Each organization has its own sign-in."}
      </Heading>
      {state?.ended && <Notice tone="warn">Your session has ended. Sign in to go on where you were.</Notice>}
      {failure && <Notice tone="bad">{failure}</Notice>}
      <Loaded query={session}>
        {() => <SignInForm current={me?.organization.slug} next={next} onSignedIn={() => setJustSignedIn(true)} />}
      </Loaded>
      <footer>
        {me ? (
          <Link to={next}>Stay in {me.organization.name}</Link>
        ) : (
          <small>Lost your password? Whoever runs this server can make you a link.</small>
        )}
      </footer>
    </Card>
  );
}
