import { useState } from "react";
import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { useDraft } from "../drafts/useDraft";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import { PasswordField } from "../session/PasswordField";
import type { EmailFormMutation } from "./__generated__/EmailFormMutation.graphql";
import { Section } from "./Section";

const setEmail = graphql`
  mutation EmailFormMutation($email: String!, $password: String!) {
    setEmail(email: $email, password: $password) {
      success
    }
  }
`;

interface Props {
  current: string | null | undefined;
  hasPassword: boolean;
}

export function EmailForm({ current, hasPassword }: Props) {
  const api = useApi();
  const draft = useDraft("email", { email: "" });
  const [password, setPassword] = useState("");

  async function send() {
    await draft.send(({ fields }) =>
      api.mutate<EmailFormMutation>(setEmail, { ...fields, password }),
    );
    setPassword("");
  }

  return (
    <Section title="Email">
      <p>
        {current
          ? `Your address is ${current}.`
          : "With an address, you can get back in if you forget your password."}
      </p>
      <Form
        submitLabel="Send a link to confirm it"
        onSubmit={send}
        thanks="Follow the link in the mail within a day. No more than three are sent in an hour."
      >
        <Field label="New email address" type="email" required {...draft.bind("email")} />
        {hasPassword && <PasswordField label="Password" value={password} onText={setPassword} />}
      </Form>
    </Section>
  );
}
