import { useState, type ReactNode, type SubmitEvent } from "react";
import { graphql } from "react-relay";
import { Link, useLocation } from "react-router";
import { startSession } from "../api/session";
import { useAction } from "../api/useAction";
import { Failure } from "../components/Failure";
import { Heading } from "../components/Heading";
import type { ReturnTo } from "../components/RequireSession";
import type { SessionPagesSignInMutation } from "./__generated__/SessionPagesSignInMutation.graphql";
import type { SessionPagesSignUpMutation } from "./__generated__/SessionPagesSignUpMutation.graphql";

export function SignInPage() {
  const { state, enter } = useEntry();
  const { run, ...status } = useAction<SessionPagesSignInMutation>(graphql`
    mutation SessionPagesSignInMutation($input: SignInInput!) {
      session: signIn(input: $input) {
        token
      }
    }
  `);
  return (
    <SessionForm
      title="Sign in"
      onSubmit={(input) => run({ variables: { input }, onCompleted: enter })}
      {...status}
    >
      <p className="muted">
        On a seeded server, try <code>ada</code> with <code>freshet-demo</code>, or{" "}
        <Link to="/sign-up" state={state}>
          create an account
        </Link>
        .
      </p>
    </SessionForm>
  );
}

export function SignUpPage() {
  const { enter } = useEntry();
  const [name, setName] = useState("");
  const { run, ...status } = useAction<SessionPagesSignUpMutation>(graphql`
    mutation SessionPagesSignUpMutation($input: SignUpInput!) {
      session: signUp(input: $input) {
        token
      }
    }
  `);
  return (
    <SessionForm
      title="Sign up"
      onSubmit={(login) => run({ variables: { input: { ...login, name } }, onCompleted: enter })}
      {...status}
    >
      <label>
        Name
        <input value={name} onChange={(event) => setName(event.target.value)} required />
      </label>
    </SessionForm>
  );
}

function useEntry() {
  const state = useLocation().state as ReturnTo;
  function enter({ session }: SessionPagesSignInMutation["response"]) {
    if (session) startSession(session.token, state?.returnTo ?? "/");
  }
  return { state, enter };
}

interface SessionFormProps {
  title: string;
  onSubmit: (login: { handle: string; password: string }) => void;
  isPending: boolean;
  failure: string | undefined;
  children: ReactNode;
}

function SessionForm({ title, onSubmit, isPending, failure, children }: SessionFormProps) {
  const [handle, setHandle] = useState("");
  const [password, setPassword] = useState("");

  function submit(event: SubmitEvent) {
    event.preventDefault();
    onSubmit({ handle, password });
  }

  return (
    <form className="stack narrow" onSubmit={submit}>
      <Heading>{title}</Heading>
      {children}
      <label>
        Handle
        <input
          value={handle}
          onChange={(event) => setHandle(event.target.value)}
          autoComplete="username"
          required
        />
      </label>
      <label>
        Password
        <input
          type="password"
          value={password}
          onChange={(event) => setPassword(event.target.value)}
          required
        />
      </label>
      <button className="primary" disabled={isPending}>
        {title}
      </button>
      <Failure message={failure} />
    </form>
  );
}
