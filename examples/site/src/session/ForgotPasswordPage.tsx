import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { useDraft } from "../drafts/useDraft";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import { Heading } from "../shell/Heading";
import type { ForgotPasswordPageMutation } from "./__generated__/ForgotPasswordPageMutation.graphql";

const requestReset = graphql`
  mutation ForgotPasswordPageMutation($email: String!) {
    requestPasswordReset(email: $email) {
      success
    }
  }
`;

export default function ForgotPasswordPage() {
  const api = useApi();
  const draft = useDraft("forgot-password", { email: "" });

  const send = () =>
    draft.send(({ fields }) => api.mutate<ForgotPasswordPageMutation>(requestReset, fields));

  return (
    <div className="stack narrow">
      <Heading>Forgot your password?</Heading>
      <Form
        submitLabel="Send me a link"
        onSubmit={send}
        thanks="If an account has that address, it gets a link, which works for an hour. No more than three are sent in an hour, so if none comes, use one that you have."
      >
        <Field label="Email address" type="email" required {...draft.bind("email")} />
      </Form>
    </div>
  );
}
