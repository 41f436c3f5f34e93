import { graphql, useFragment } from "react-relay";
import { formatCount } from "../format";
import { ReportButton } from "../moderation/ReportButton";
import { SuspendButton } from "../moderation/SuspendButton";
import { profilePath } from "../paths";
import { useViewer } from "../session/viewer";
import { Moment } from "../shell/Day";
import { Heading } from "../shell/Heading";
import type { ProfileHeader_user$key } from "./__generated__/ProfileHeader_user.graphql";
import { Avatar } from "./Avatar";
import { BlockButton } from "./BlockButton";
import { FollowButton } from "./FollowButton";
import { RoleForm } from "./RoleForm";

export function ProfileHeader(props: { user: ProfileHeader_user$key }) {
  const viewer = useViewer();
  const user = useFragment(
    graphql`
      fragment ProfileHeader_user on User {
        id
        handle
        name
        bio
        articleCount
        followerCount
        suspended
        suspendedUntil
        ...Avatar_user
        ...BlockButton_user
        ...FollowButton_user
        ...RoleForm_user
        ...SuspendButton_user
      }
    `,
    props.user,
  );
  const path = profilePath(user.handle);

  return (
    <>
      <div className="banner">
        <Avatar user={user} isLarge />
        <Heading canonical={path}>{user.name}</Heading>
        {user.bio && <p dir="auto">{user.bio}</p>}
        <div className="row muted">
          <span>@{user.handle}</span>
          <span>{formatCount(user.articleCount, "article")}</span>
          <span>{formatCount(user.followerCount, "follower")}</span>
          <a className="link" href={`${path}/feed.xml`}>
            Their Atom feed
          </a>
        </div>
        {user.suspended && (
          <strong className="panel">
            Suspended
            {viewer?.isModerator &&
              (user.suspendedUntil ? (
                <>
                  {" "}
                  until <Moment of={user.suspendedUntil} />
                </>
              ) : (
                " for good"
              ))}
          </strong>
        )}
        {viewer && viewer.id !== user.id && (
          <div className="row">
            <FollowButton user={user} />
            <BlockButton user={user} />
            <ReportButton id={user.id} />
            <SuspendButton user={user} />
          </div>
        )}
      </div>
      <RoleForm user={user} />
    </>
  );
}
