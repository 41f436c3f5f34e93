import { useState } from "react";
import { graphql } from "react-relay";
import { Link } from "react-router";
import { useApi } from "../api/Api";
import { Form } from "../forms/Form";
import { useMailedCode } from "../session/useMailedCode";
import { Heading } from "../shell/Heading";
import type { ConfirmEmailPageMutation } from "./__generated__/ConfirmEmailPageMutation.graphql";

const confirmEmail = graphql`
  mutation ConfirmEmailPageMutation($code: String!) {
    confirmEmail(code: $code) {
      success
    }
  }
`;

// It waits for a press, since a mail scanner that opened the link would use up its code.
export default function ConfirmEmailPage() {
  const api = useApi();
  const { code, field: codeField } = useMailedCode();
  const [isConfirmed, setConfirmed] = useState(false);

  async function confirm() {
    await api.mutate<ConfirmEmailPageMutation>(confirmEmail, { code });
    setConfirmed(true);
  }

  return (
    <div className="stack narrow">
      <Heading>{isConfirmed ? "Your address is confirmed" : "Confirm your address"}</Heading>
      {!isConfirmed && (
        <Form submitLabel="Confirm" onSubmit={confirm}>
          {codeField}
        </Form>
      )}
      <p>
        <Link to="/settings">Go to your settings</Link>
      </p>
    </div>
  );
}
