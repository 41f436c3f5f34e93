import { graphql, usePaginationFragment } from "react-relay";
import { loadScrolledPage, usePageQuery, type Visit } from "../api/pageQuery";
import { ArticleList } from "../lists/ArticleList";
import { EndlessScroll } from "../lists/EndlessScroll";
import { NotFoundPage } from "../shell/ErrorPages";
import type { ProfilePage_user$key } from "./__generated__/ProfilePage_user.graphql";
import type { ProfilePageQuery } from "./__generated__/ProfilePageQuery.graphql";
import { ProfileHeader } from "./ProfileHeader";

export const load = (visit: Visit) =>
  loadScrolledPage<ProfilePageQuery>(
    visit,
    graphql`
      query ProfilePageQuery($handle: String!) {
        user(handle: $handle) {
          ...ProfilePage_user
        }
      }
    `,
    { handle: visit.params.handle ?? "" },
  );

export default function ProfilePage() {
  const [query] = usePageQuery<ProfilePageQuery>();
  const { data: user, ...pagination } = usePaginationFragment(
    graphql`
      fragment ProfilePage_user on User
      @refetchable(queryName: "ProfilePageNextQuery")
      @argumentDefinitions(first: { type: "Int", defaultValue: 10 }, after: { type: "String" }) {
        viewerIsBlocking
        ...ProfileHeader_user
        articles(first: $first, after: $after) @connection(key: "ProfilePage_articles") {
          edges {
            node {
              id
              ...ArticleCard_article
            }
          }
        }
      }
    `,
    query.user as ProfilePage_user$key | null,
  );
  if (!user) return <NotFoundPage />;

  return (
    <>
      <ProfileHeader user={user} />
      {user.viewerIsBlocking ? (
        <p className="notice">You have blocked them. They cannot follow you or reply to you.</p>
      ) : (
        <ArticleList edges={user.articles.edges} empty="They have published nothing yet.">
          <EndlessScroll length={user.articles.edges.length} {...pagination} />
        </ArticleList>
      )}
    </>
  );
}
