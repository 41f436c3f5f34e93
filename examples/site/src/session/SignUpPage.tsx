import { useState } from "react";
import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { isConflict } from "../api/ApiError";
import { useDraft } from "../drafts/useDraft";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import { Heading } from "../shell/Heading";
import type { SignUpPageMutation } from "./__generated__/SignUpPageMutation.graphql";
import { PasswordField } from "./PasswordField";
import { useReturnTo } from "./RequireSession";
import { signIn } from "./signIn";
import { startSession } from "./token";

const signUp = graphql`
  mutation SignUpPageMutation($input: SignUpInput!) {
    session: signUp(input: $input) {
      token
    }
  }
`;

const CAUTION =
  "An earlier try got no answer, but may have made your account. Keep the handle and the password, and you will get into it.";

export default function SignUpPage() {
  const api = useApi();
  const returnTo = useReturnTo();
  const draft = useDraft("sign-up", { name: "", handle: "" });
  const [password, setPassword] = useState("");

  async function join() {
    const input = { name: draft.fields.name, handle: draft.fields.handle.trim(), password };
    const { result: token } = await draft.send(async (_, unanswered) => {
      try {
        return (await api.mutate<SignUpPageMutation>(signUp, { input })).session.token;
      } catch (error) {
        // An attempt whose answer was lost may be what took the handle.
        const wasTried = unanswered.some(({ handle }) => handle.trim() === input.handle);
        if (!isConflict(error, "handle") || !wasTried) throw error;
        return signIn(api, input.handle, password);
      }
    });
    startSession(token, returnTo);
  }

  return (
    <div className="stack narrow">
      <Heading>Sign up</Heading>
      <Form submitLabel="Sign up" onSubmit={join} caution={draft.isInDoubt && CAUTION}>
        <Field label="Name" autoComplete="name" required {...draft.bind("name")} />
        <Field label="Handle" autoComplete="username" required {...draft.bind("handle")} />
        <PasswordField isNew label="Password" value={password} onText={setPassword} />
      </Form>
    </div>
  );
}
