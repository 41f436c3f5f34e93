import { useState } from "react";
import { graphql } from "react-relay";
import { Link } from "react-router";
import { useApi } from "../api/Api";
import { Form } from "../forms/Form";
import { Heading } from "../shell/Heading";
import { tell } from "../shell/news";
import type { ResetPasswordPageMutation } from "./__generated__/ResetPasswordPageMutation.graphql";
import { PasswordField } from "./PasswordField";
import { startSession } from "./token";
import { useMailedCode } from "./useMailedCode";

const resetPassword = graphql`
  mutation ResetPasswordPageMutation($code: String!, $newPassword: String!) {
    session: resetPassword(code: $code, newPassword: $newPassword) {
      token
    }
  }
`;

export default function ResetPasswordPage() {
  const api = useApi();
  const { code, field: codeField } = useMailedCode();
  const [newPassword, setNewPassword] = useState("");

  async function reset() {
    const variables = { code, newPassword };
    const { session } = await api.mutate<ResetPasswordPageMutation>(resetPassword, variables);
    startSession(session.token, "/");
    tell(
      "Your password has been set. You were signed out elsewhere, and your API keys have ended.",
    );
  }

  return (
    <div className="stack narrow">
      <Heading>Choose a new password</Heading>
      <p>This signs you out everywhere else, and ends your API keys.</p>
      <Form submitLabel="Set the password" onSubmit={reset}>
        {codeField}
        <PasswordField isNew label="New password" value={newPassword} onText={setNewPassword} />
      </Form>
      <p>
        <Link to="/forgot-password">Ask for a new link</Link>
      </p>
    </div>
  );
}
