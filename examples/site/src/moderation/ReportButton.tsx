import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { useDraft } from "../drafts/useDraft";
import { Disclosure } from "../forms/Disclosure";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import type { ReportButtonMutation } from "./__generated__/ReportButtonMutation.graphql";

const report = graphql`
  mutation ReportButtonMutation($id: ID!, $reason: String!, $idempotencyKey: String!) {
    report(id: $id, reason: $reason, idempotencyKey: $idempotencyKey) {
      success
    }
  }
`;

const draftName = (id: string) => `report:${id}`;

/** `id` is that of an article, a comment or a user. */
export function ReportButton({ id }: { id: string }) {
  return (
    <Disclosure label="Report" draft={draftName(id)}>
      {(_, wasPressed) => <ReportForm id={id} autoFocus={wasPressed} />}
    </Disclosure>
  );
}

function ReportForm({ id, autoFocus }: { id: string; autoFocus: boolean }) {
  const api = useApi();
  const draft = useDraft(draftName(id), { reason: "" });

  const send = () =>
    draft.send(({ fields, idempotencyKey }) =>
      api.mutate<ReportButtonMutation>(report, { id, ...fields, idempotencyKey }),
    );

  return (
    <Form submitLabel="Send the report" onSubmit={send} thanks="Thank you. A moderator will look.">
      <Field label="What is wrong?" required autoFocus={autoFocus} {...draft.bind("reason")} />
    </Form>
  );
}
