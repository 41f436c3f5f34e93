import { useState } from "react";
import { Link } from "react-router";
import { useApi } from "../api/Api";
import { useDraft } from "../drafts/useDraft";
import { Action } from "../forms/Action";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import { Heading } from "../shell/Heading";
import { PasswordField } from "./PasswordField";
import { useReturnTo } from "./RequireSession";
import { signIn } from "./signIn";
import { startSession } from "./token";

export default function SignInPage() {
  const api = useApi();
  const returnTo = useReturnTo();
  const draft = useDraft("sign-in", { handle: "" });
  const [password, setPassword] = useState("");

  async function enter() {
    const { result: token } = await draft.send(({ fields }) =>
      signIn(api, fields.handle, password),
    );
    startSession(token, returnTo);
  }

  async function leave() {
    const { goToProvider } = await import("./provider");
    await goToProvider(returnTo);
  }

  return (
    <div className="stack narrow">
      <Heading>Sign in</Heading>
      {import.meta.env.VITE_PROVIDER_ISSUER && <Action onPress={leave}>Use single sign-on</Action>}
      {import.meta.env.DEV && (
        <p className="muted">
          On a seeded server, try <code>ada</code> with <code>freshet-demo</code>.
        </p>
      )}
      <Form submitLabel="Sign in" onSubmit={enter}>
        <Field label="Handle" autoComplete="username" required {...draft.bind("handle")} />
        <PasswordField label="Password" value={password} onText={setPassword} />
      </Form>
      <p>
        <Link to="/forgot-password">Forgot your password?</Link> Or{" "}
        <Link to="/sign-up" state={{ returnTo }}>
          create an account
        </Link>
        .
      </p>
    </div>
  );
}
