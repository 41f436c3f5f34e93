import { useState } from "react";
import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { Form } from "../forms/Form";
import { PasswordField } from "../session/PasswordField";
import { startSession } from "../session/token";
import { tell } from "../shell/news";
import type { PasswordFormMutation } from "./__generated__/PasswordFormMutation.graphql";
import { Section } from "./Section";

const changePassword = graphql`
  mutation PasswordFormMutation($input: ChangePasswordInput!) {
    session: changePassword(input: $input) {
      token
    }
  }
`;

export function PasswordForm() {
  const api = useApi();
  const [currentPassword, setCurrent] = useState("");
  const [newPassword, setNew] = useState("");

  async function change() {
    const input = { currentPassword, newPassword };
    const { session } = await api.mutate<PasswordFormMutation>(changePassword, { input });
    startSession(session.token, "/settings#password");
    tell("Your password has been changed.");
  }

  return (
    <Section title="Password">
      <p id="password">Changing it signs you out everywhere else. Your API keys go on working.</p>
      <Form submitLabel="Change the password" onSubmit={change}>
        <PasswordField label="Current password" value={currentPassword} onText={setCurrent} />
        <PasswordField label="New password" isNew value={newPassword} onText={setNew} />
      </Form>
    </Section>
  );
}
