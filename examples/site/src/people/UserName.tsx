import { graphql, useFragment } from "react-relay";
import { Link } from "react-router";
import { profilePath } from "../paths";
import type { UserName_user$key } from "./__generated__/UserName_user.graphql";
import { Avatar } from "./Avatar";

export function UserName(props: { user: UserName_user$key }) {
  const user = useFragment(
    graphql`
      fragment UserName_user on User {
        handle
        name
        ...Avatar_user
      }
    `,
    props.user,
  );
  return (
    <Link to={profilePath(user.handle)} className="user" title={`@${user.handle}`}>
      <Avatar user={user} />
      <bdi>{user.name}</bdi>
    </Link>
  );
}
