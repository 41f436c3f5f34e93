import { graphql, useFragment } from "react-relay";
import type { Avatar_user$key } from "./__generated__/Avatar_user.graphql";

/** Their picture, or else their initial on a colour of their own. */
export function Avatar({ user, isLarge }: { user: Avatar_user$key; isLarge?: boolean }) {
  const { handle, name, avatarUrl, avatarSrcset } = useFragment(
    graphql`
      fragment Avatar_user on User {
        handle
        name
        avatarUrl
        avatarSrcset
      }
    `,
    user,
  );
  const className = isLarge ? "avatar large" : "avatar";
  return avatarUrl ? (
    <img
      className={className}
      alt=""
      loading="lazy"
      sizes={isLarge ? "7rem" : "2rem"}
      srcSet={avatarSrcset ?? undefined}
      src={avatarUrl}
    />
  ) : (
    <span className={className} style={{ background: colourOf(handle) }} aria-hidden>
      {Array.from(name)[0]}
    </span>
  );
}

function colourOf(handle: string) {
  const hue = Array.from(handle).reduce(
    (sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360,
    0,
  );
  return `oklch(48% 0.09 ${hue})`;
}
