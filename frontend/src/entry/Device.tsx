import type { ReactElement } from "react";
import { api, data } from "../api";
import { Input, Loaded, Notice, useParam, type Values } from "../ui";
import { Card, Heading } from "./Card";
import { Decision } from "./Decision";
import { useRememberedSession } from "./organizations";
import { SignInForm } from "./SignInForm";

async function decide(approve: boolean, { text }: Values): Promise<ReactElement> {
  const { name } = await data(api.POST("/v1/device/decision", { body: { user_code: text("user_code"), approve } }));
  return (
    <Heading title={approve ? "Terminal signed in" : "Terminal refused"}>
      <bdi>{name}</bdi> {approve ? "is signed in" : "was refused"}. You can close this page.
    </Heading>
  );
}

export default function Device(): ReactElement {
  const [wanted] = useParam("organization");
  return (
    <Card>
      <Loaded query={useRememberedSession()}>
        {(session) =>
          session && (!wanted || wanted === session.me.organization.slug) ? (
            <Decision decide={decide}>
              <Heading title="Sign a terminal in">
                The terminal will be able to do all that <strong>{session.me.member.email}</strong> can.
              </Heading>
              <Notice tone="warn">
                Enter only a code from your own terminal, and never one that someone sent you.
              </Notice>
              <Input
                label="The code that “cairn login” shows"
                name="user_code"
                required
                autoFocus
                autoComplete="off"
                autoCapitalize="characters"
                spellCheck={false}
              />
            </Decision>
          ) : (
            <>
              <Heading title="Sign in">Then you can let your terminal in.</Heading>
              <SignInForm wanted={wanted} />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
