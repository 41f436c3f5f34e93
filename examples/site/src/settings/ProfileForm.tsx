import { graphql, useFragment } from "react-relay";
import { Link } from "react-router";
import { useApi } from "../api/Api";
import { nullIfEmpty, useEdits } from "../drafts/useEdits";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import { profilePath } from "../paths";
import { PictureField } from "../pictures/PictureField";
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
        avatarUrl
        avatarSrcset
      }
    `,
    props.user,
  );
  const saved = { name: user.name, bio: user.bio ?? "", avatarUrl: user.avatarUrl ?? "" };
  const { edits, bind, send } = useEdits("profile", saved);

  function save() {
    const input = {
      ...edits,
      bio: nullIfEmpty(edits.bio),
      avatarUrl: nullIfEmpty(edits.avatarUrl),
    };
    return send(() => api.mutate<ProfileFormMutation>(updateProfile, { input }));
  }

  return (
    <Section title="Profile">
      <p>
        You are <Link to={profilePath(user.handle)}>@{user.handle}</Link>.
      </p>
      <Form submitLabel="Save the profile" onSubmit={save} thanks="Saved.">
        <Field label="Name" required {...bind("name")} />
        <Field label="About you" rows={3} {...bind("bio")} />
        <PictureField noun="picture" {...bind("avatarUrl")} />
      </Form>
    </Section>
  );
}
