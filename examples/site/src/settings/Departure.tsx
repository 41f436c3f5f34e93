import { useState } from "react";
import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { isInDoubt } from "../api/ApiError";
import { clearTextOf } from "../drafts/storage";
import { Form } from "../forms/Form";
import { PasswordField } from "../session/PasswordField";
import { forgetToken } from "../session/token";
import { useViewer } from "../session/viewer";
import { tell } from "../shell/news";
import type { DepartureMutation } from "./__generated__/DepartureMutation.graphql";
import { Section } from "./Section";

const deleteAccount = graphql`
  mutation DepartureMutation($password: String!) {
    deleteAccount(password: $password) {
      success
    }
  }
`;

export function Departure({ hasPassword }: { hasPassword: boolean }) {
  const api = useApi();
  const viewer = useViewer();
  const [password, setPassword] = useState("");

  async function leave() {
    if (!confirm("Delete your account and all that you wrote, for good?")) return;
    await api.mutate<DepartureMutation>(deleteAccount, { password }).catch((error: unknown) => {
      if (isInDoubt(error))
        tell("No answer came. If you can no longer sign in, your account has been deleted.");
      throw error;
    });
    clearTextOf(viewer?.id);
    forgetToken(api.token, "chosen");
    tell("Your account has been deleted.");
  }

  return (
    <Section title="Leaving">
      <p>
        Deleting your account deletes your articles, pages and comments too. It cannot be undone.
      </p>
      <Form submitLabel="Delete my account" onSubmit={leave}>
        {hasPassword && (
          <PasswordField label="Your password, to confirm" value={password} onText={setPassword} />
        )}
      </Form>
    </Section>
  );
}
