import { graphql, useFragment } from "react-relay";
import { useApi } from "../api/Api";
import { Refusal } from "../api/ApiError";
import { useDraft } from "../drafts/useDraft";
import { startOfDay } from "../format";
import { Action } from "../forms/Action";
import { Checkbox } from "../forms/Checkbox";
import { Disclosure } from "../forms/Disclosure";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import { useViewer } from "../session/viewer";
import type { SuspendButton_user$key } from "./__generated__/SuspendButton_user.graphql";
import type { SuspendButtonMutation } from "./__generated__/SuspendButtonMutation.graphql";
import type { SuspendButtonReinstateMutation } from "./__generated__/SuspendButtonReinstateMutation.graphql";

const suspendUser = graphql`
  mutation SuspendButtonMutation($input: SuspendUserInput!) {
    suspendUser(input: $input) {
      user {
        suspended
        suspendedUntil
      }
    }
  }
`;
const reinstateUser = graphql`
  mutation SuspendButtonReinstateMutation($id: ID!) {
    reinstateUser(id: $id) {
      user {
        suspended
        suspendedUntil
      }
    }
  }
`;

const draftName = (id: string) => `suspension:${id}`;

export function SuspendButton(props: { user: SuspendButton_user$key }) {
  const api = useApi();
  const { id, suspended } = useFragment(
    graphql`
      fragment SuspendButton_user on User {
        id
        suspended
      }
    `,
    props.user,
  );
  if (!useViewer()?.isModerator) return null;

  const reinstate = () => api.mutate<SuspendButtonReinstateMutation>(reinstateUser, { id });
  return suspended ? (
    <Action className="quiet" onPress={reinstate}>
      Reinstate
    </Action>
  ) : (
    <Disclosure label="Suspend" draft={draftName(id)}>
      {() => <SuspensionForm id={id} />}
    </Disclosure>
  );
}

function SuspensionForm({ id }: { id: string }) {
  const api = useApi();
  const draft = useDraft(draftName(id), { reason: "", until: "", hideContent: false });
  const { reason, until, hideContent } = draft.fields;

  async function suspend() {
    const end = startOfDay(until);
    // Null would suspend them for good.
    if (until && !end)
      throw new Refusal("The end of the suspension must be a day that is still to come.");
    const input = { id, reason, until: end, hideContent };
    await draft.send(() => api.mutate<SuspendButtonMutation>(suspendUser, { input }));
  }

  return (
    <Form submitLabel="Suspend this user" onSubmit={suspend}>
      <Field label="Reason" required {...draft.bind("reason")} />
      <Field label="Until, if not for good" type="date" {...draft.bind("until")} />
      <Checkbox checked={hideContent} onChange={(hideContent) => draft.change({ hideContent })}>
        Hide all that they wrote, while it lasts
      </Checkbox>
    </Form>
  );
}
