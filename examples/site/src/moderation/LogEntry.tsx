import { graphql, useFragment } from "react-relay";
import { Link } from "react-router";
import { UserName } from "../people/UserName";
import { Moment } from "../shell/Day";
import type {
  LogEntry_entry$data,
  LogEntry_entry$key,
} from "./__generated__/LogEntry_entry.graphql";

/** By the name of the mutation. */
const DEEDS: Record<string, string> = {
  hide: "hid",
  unhide: "restored",
  suspendUser: "suspended",
  reinstateUser: "reinstated",
  setRole: "changed the role of",
  setCommentsClosed: "changed the comments of",
  updateArticle: "edited",
  publishArticle: "published",
  unpublishArticle: "withdrew",
  pinArticle: "pinned",
  unpinArticle: "unpinned",
  deleteArticle: "deleted",
  deleteComment: "deleted",
  resolveReport: "resolved",
  updateSite: "changed",
};

/** By the start of an id, for a subject that has no more to show. */
const KINDS: Record<string, string> = {
  Article: "an article that is gone or not public",
  Comment: "a comment that is gone",
  User: "someone who has left",
  Report: "a report",
  Site: "the site’s settings",
};

/** For these, `reason` is what was set. */
const SETTINGS = ["setRole", "setCommentsClosed"];

export function LogEntry(props: { entry: LogEntry_entry$key }) {
  const entry = useFragment(
    graphql`
      fragment LogEntry_entry on ModerationEntry {
        action
        subjectId
        reason
        until
        createdAt
        moderator {
          ...UserName_user
        }
        report {
          reason
        }
        subject {
          ... on Article @alias(as: "asArticle") {
            title
          }
          ... on Comment @alias(as: "asComment") {
            commenter: author {
              name
            }
            article {
              title
            }
          }
          ... on User @alias(as: "asUser") {
            name
            handle
          }
        }
      }
    `,
    props.entry,
  );
  const { action, subjectId, reason, until, moderator, report } = entry;
  const subject = describe(entry.subject);

  return (
    <article className="card">
      <div className="row">
        {moderator ? <UserName user={moderator} /> : "The site"}{" "}
        <span>
          {DEEDS[action] ?? action}{" "}
          {subject ? (
            <Link className="link" to={`/moderation/subjects/${encodeURIComponent(subjectId)}`}>
              {subject}
            </Link>
          ) : (
            KINDS[subjectId.split(":")[0] ?? ""]
          )}
          {action === "suspendUser" && until && (
            <>
              {" "}
              until <Moment of={until} />
            </>
          )}
        </span>{" "}
        <span className="muted">
          <Moment of={entry.createdAt} />
        </span>
      </div>
      {reason && (
        <p dir="auto">
          {SETTINGS.includes(action) ? `Now: ${reason.toLowerCase()}` : `Their reason: ${reason}`}
        </p>
      )}
      {report && <p dir="auto">The reporter had written: {report.reason}</p>}
    </article>
  );
}

function describe(subject: LogEntry_entry$data["subject"]) {
  const { asArticle, asComment, asUser } = subject ?? {};
  if (asComment)
    return `${asComment.commenter?.name ?? "someone"}’s comment on “${asComment.article.title}”`;
  return asUser ? `${asUser.name} (@${asUser.handle})` : asArticle && `“${asArticle.title}”`;
}
