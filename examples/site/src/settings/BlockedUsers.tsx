import { graphql, usePaginationFragment } from "react-relay";
import { MoreButton } from "../lists/MoreButton";
import { BlockButton } from "../people/BlockButton";
import { UserName } from "../people/UserName";
import type { BlockedUsers_viewer$key } from "./__generated__/BlockedUsers_viewer.graphql";
import { Section } from "./Section";

export function BlockedUsers(props: { viewer: BlockedUsers_viewer$key }) {
  const { data, hasNext, isLoadingNext, loadNext } = usePaginationFragment(
    graphql`
      fragment BlockedUsers_viewer on Viewer
      @refetchable(queryName: "BlockedUsersNextQuery")
      @argumentDefinitions(first: { type: "Int", defaultValue: 10 }, after: { type: "String" }) {
        blockedUsers(first: $first, after: $after) @connection(key: "BlockedUsers_blockedUsers") {
          edges {
            node {
              id
              ...UserName_user
              ...BlockButton_user
            }
          }
        }
      }
    `,
    props.viewer,
  );
  const { edges } = data.blockedUsers;

  return (
    <Section title="Blocked people">
      {edges.length === 0 && <p>You have blocked nobody.</p>}
      {edges.map(({ node }) => (
        <div key={node.id} className="row">
          <UserName user={node} />
          <BlockButton user={node} />
        </div>
      ))}
      {hasNext && (
        <MoreButton
          list="blocked"
          length={edges.length}
          loadMore={loadNext}
          isLoading={isLoadingNext}
        >
          More
        </MoreButton>
      )}
    </Section>
  );
}
