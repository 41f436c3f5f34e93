import { graphql, useFragment } from "react-relay";
import { Link } from "react-router";
import { useApi } from "../api/Api";
import { useDraft } from "../drafts/useDraft";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import { profilePath } from "../paths";
import type { ProfileForm_user$key } from "./__generated__/ProfileForm_user.graphql";
import type { ProfileFormMutation } from "./__generated__/ProfileFormMutation.graphql";
import { Section } from "./Section";

const updateProfile = graphql`
  mutation ProfileFormMutation($input: UpdateProfileInput!) {
    updateProfile(input: $input) {
      user {
        ...ProfileForm_user
      }
    }
  }
`;

export function ProfileForm(props: { user: ProfileForm_user$key }) {
  const api = useApi();
  const user = useFragment(
    graphql`
      fragment ProfileForm_user on User {
        handle
        name
        bio
      }
    `,
    props.user,
  );
  // Only what was typed is kept and sent, so that saving a name does not undo another tab's bio.
  const draft = useDraft<{ name?: string; bio?: string }>("profile", {});
  const bind = (field: "name" | "bio", saved: string) => ({
    value: draft.fields[field] ?? saved,
    onText: (text: string) => draft.change({ [field]: text === saved ? undefined : text }),
  });

  function save() {
    const { name, bio } = draft.fields;
    const input = { name, bio: bio === "" ? null : bio };
    return draft.send(() => api.mutate<ProfileFormMutation>(updateProfile, { input }));
  }

  return (
    <Section title="Profile">
      <p>
        You are <Link to={profilePath(user.handle)}>@{user.handle}</Link>.
      </p>
      <Form submitLabel="Save the profile" onSubmit={save} thanks="Saved.">
        <Field label="Name" required {...bind("name", user.name)} />
        <Field label="About you" rows={3} {...bind("bio", user.bio ?? "")} />
      </Form>
    </Section>
  );
}
