import { useState } from "react";
import { graphql, useFragment } from "react-relay";
import { useApi } from "../api/Api";
import { Form } from "../forms/Form";
import { ROLES, useViewer, type Role } from "../session/viewer";
import type { RoleForm_user$key } from "./__generated__/RoleForm_user.graphql";
import type { RoleFormMutation } from "./__generated__/RoleFormMutation.graphql";

const MEANINGS: Record<Role, string> = {
  MEMBER: "Member",
  AUTHOR: "Author, who may always publish",
  MODERATOR: "Moderator, who also hides and suspends",
  EDITOR: "Editor, who also edits, pins and writes pages",
  ADMIN: "Admin, who also sets roles and settings",
};

const setRole = graphql`
  mutation RoleFormMutation($id: ID!, $role: Role!) {
    setRole(userId: $id, role: $role) {
      user {
        role
      }
    }
  }
`;

export function RoleForm(props: { user: RoleForm_user$key }) {
  const api = useApi();
  const user = useFragment(
    graphql`
      fragment RoleForm_user on User {
        id
        role
      }
    `,
    props.user,
  );
  const [chosen, setChosen] = useState<Role>();
  if (!useViewer()?.isAdmin) return null;

  const role = chosen ?? user.role;
  const save = () => api.mutate<RoleFormMutation>(setRole, { id: user.id, role });
  return (
    <div className="panel">
      <Form submitLabel="Set the role" onSubmit={save} thanks="Saved.">
        <label>
          <span>Role</span>
          <select value={role} onChange={(event) => setChosen(event.target.value as Role)}>
            {ROLES.map((name) => (
              <option key={name} value={name}>
                {MEANINGS[name]}
              </option>
            ))}
          </select>
        </label>
      </Form>
    </div>
  );
}
