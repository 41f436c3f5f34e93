import { graphql } from "react-relay";
import { Link } from "react-router";
import { useApi } from "../api/Api";
import { loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { Prose } from "../article/Prose";
import { Action } from "../forms/Action";
import { pageArguments, PageNumbers } from "../lists/PageNumbers";
import { commentPath } from "../paths";
import { Day } from "../shell/Day";
import { Heading } from "../shell/Heading";
import type { NotificationsPageMutation } from "./__generated__/NotificationsPageMutation.graphql";
import type { NotificationsPageQuery } from "./__generated__/NotificationsPageQuery.graphql";
import { UserName } from "./UserName";

const DEEDS: Record<string, string> = {
  COMMENT: "commented on",
  REPLY: "replied to you on",
  MENTION: "mentioned you on",
  FOLLOW: "followed you",
};

const markRead = graphql`
  mutation NotificationsPageMutation($upTo: ID, $id: ID) {
    markNotificationsRead(upTo: $upTo, id: $id) {
      viewer {
        unreadNotificationCount
      }
    }
  }
`;

export const load = (visit: Visit) =>
  loadPage<NotificationsPageQuery>(
    visit,
    graphql`
      query NotificationsPageQuery($first: Int!, $skip: Int!) @live {
        viewer {
          notifications(first: $first, skip: $skip) {
            totalCount
            nodes {
              id
              kind
              read
              createdAt
              actor {
                ...UserName_user
              }
              article {
                path
                title
              }
              comment {
                id
                bodyHtml
              }
            }
          }
        }
      }
    `,
    pageArguments(visit),
  );

export default function NotificationsPage() {
  const api = useApi();
  const [{ viewer }, { skip }] = usePageQuery<NotificationsPageQuery>();
  const { nodes = [], totalCount = 0 } = viewer?.notifications ?? {};
  // Only up to the newest on screen, so that one which arrives meanwhile stays unread.
  const markAll = () => api.mutate<NotificationsPageMutation>(markRead, { upTo: nodes[0]?.id });
  const markOne = (id: string) =>
    api.mutate<NotificationsPageMutation>(markRead, { id }).catch(console.warn);

  return (
    <>
      <Heading>Notifications</Heading>
      {nodes.some(({ read }) => !read) && <Action onPress={markAll}>Mark as read</Action>}
      {totalCount === 0 && (
        <p className="notice">When someone follows, answers or mentions you, it will be here.</p>
      )}
      {nodes.map(({ id, kind, read, createdAt, actor, article, comment }) => (
        <article key={id} className="card comment">
          <div className="row">
            <UserName user={actor} /> {DEEDS[kind]}{" "}
            {article && (
              <Link
                className="link"
                to={comment ? commentPath(article, comment.id) : article.path}
                onClick={() => void markOne(id)}
              >
                {article.title}
              </Link>
            )}
            <span className="muted">
              <Day of={createdAt} />
            </span>
            {!read && <span className="badge">New</span>}
          </div>
          {comment && <Prose html={comment.bodyHtml} />}
        </article>
      ))}
      <PageNumbers skip={skip} totalCount={totalCount} />
    </>
  );
}
