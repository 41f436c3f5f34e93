import { graphql, useFragment } from "react-relay";
import { useApi } from "../api/Api";
import { Action } from "../forms/Action";
import { useViewer } from "../session/viewer";
import type { FollowButton_user$key } from "./__generated__/FollowButton_user.graphql";
import type { FollowButtonMutation } from "./__generated__/FollowButtonMutation.graphql";

const mutation = graphql`
  mutation FollowButtonMutation($id: ID!, $wanted: Boolean!) {
    followUser(id: $id) @include(if: $wanted) {
      user {
        followerCount
        viewerIsFollowing
      }
    }
    unfollowUser(id: $id) @skip(if: $wanted) {
      user {
        followerCount
        viewerIsFollowing
      }
    }
  }
`;

export function FollowButton(props: { user: FollowButton_user$key }) {
  const api = useApi();
  const viewer = useViewer();
  const { id, viewerIsFollowing, viewerIsBlocking } = useFragment(
    graphql`
      fragment FollowButton_user on User {
        id
        viewerIsFollowing
        viewerIsBlocking
      }
    `,
    props.user,
  );
  if (!viewer || viewer.id === id || viewerIsBlocking) return null;

  const toggle = () =>
    api.mutate<FollowButtonMutation>(mutation, { id, wanted: !viewerIsFollowing });
  return (
    <Action isOn={viewerIsFollowing} onPress={toggle}>
      {viewerIsFollowing ? "Unfollow" : "Follow"}
    </Action>
  );
}
