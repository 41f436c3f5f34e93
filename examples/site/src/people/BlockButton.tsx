import { graphql, useFragment } from "react-relay";
import { useApi } from "../api/Api";
import { Action } from "../forms/Action";
import { useViewer } from "../session/viewer";
import type { BlockButton_user$key } from "./__generated__/BlockButton_user.graphql";
import type { BlockButtonMutation } from "./__generated__/BlockButtonMutation.graphql";

const mutation = graphql`
  mutation BlockButtonMutation($id: ID!, $wanted: Boolean!) {
    blockUser(id: $id) @include(if: $wanted) {
      user {
        followerCount
        viewerIsFollowing
        viewerIsBlocking
      }
    }
    unblockUser(id: $id) @skip(if: $wanted) {
      user {
        followerCount
        viewerIsFollowing
        viewerIsBlocking
      }
    }
  }
`;

export function BlockButton(props: { user: BlockButton_user$key }) {
  const api = useApi();
  const viewer = useViewer();
  const { id, viewerIsBlocking } = useFragment(
    graphql`
      fragment BlockButton_user on User {
        id
        viewerIsBlocking
      }
    `,
    props.user,
  );
  if (!viewer || viewer.id === id) return null;

  const toggle = () => api.mutate<BlockButtonMutation>(mutation, { id, wanted: !viewerIsBlocking });
  return (
    <Action isOn={viewerIsBlocking} onPress={toggle}>
      {viewerIsBlocking ? "Unblock" : "Block"}
    </Action>
  );
}
