import { graphql, useFragment } from "react-relay";
import { useAction } from "../api/useAction";
import type { FollowButton_user$key } from "./__generated__/FollowButton_user.graphql";
import type { FollowButtonFollowMutation } from "./__generated__/FollowButtonFollowMutation.graphql";
import { Failure } from "./Failure";

const follow = graphql`
  mutation FollowButtonFollowMutation($id: ID!) {
    result: followUser(id: $id) {
      user {
        ...FollowButton_user
      }
    }
  }
`;
const unfollow = graphql`
  mutation FollowButtonUnfollowMutation($id: ID!) {
    result: unfollowUser(id: $id) {
      user {
        ...FollowButton_user
      }
    }
  }
`;

export function FollowButton(props: { user: FollowButton_user$key }) {
  const { id, viewerIsFollowing } = useFragment(
    graphql`
      fragment FollowButton_user on User {
        id
        viewerIsFollowing
      }
    `,
    props.user,
  );
  const { run, isPending, failure } = useAction<FollowButtonFollowMutation>(
    viewerIsFollowing ? unfollow : follow,
  );

  return (
    <>
      <button disabled={isPending} onClick={() => run({ variables: { id } })}>
        {viewerIsFollowing ? "Unfollow" : "Follow"}
      </button>
      <Failure message={failure} />
    </>
  );
}
