import { graphql, useFragment } from "react-relay";
import type { UserName_user$key } from "./__generated__/UserName_user.graphql";

export function UserName(props: { user: UserName_user$key }) {
  const { handle, name } = useFragment(
    graphql`
      fragment UserName_user on User {
        handle
        name
      }
    `,
    props.user,
  );
  return (
    <span className="user" title={`@${handle}`}>
      <span className="avatar" style={{ background: colourOf(handle) }} aria-hidden>
        {Array.from(name)[0]}
      </span>
      {name}
    </span>
  );
}

function colourOf(handle: string) {
  const hue = Array.from(handle).reduce(
    (sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360,
    0,
  );
  return `oklch(55% 0.1 ${hue})`;
}
