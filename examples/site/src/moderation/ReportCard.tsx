import { graphql, useFragment } from "react-relay";
import { Link } from "react-router";
import { useApi } from "../api/Api";
import { Prose } from "../article/Prose";
import { Action } from "../forms/Action";
import { UserName } from "../people/UserName";
import { Day } from "../shell/Day";
import type {
  ReportCard_report$data,
  ReportCard_report$key,
} from "./__generated__/ReportCard_report.graphql";
import type { ReportCardMutation } from "./__generated__/ReportCardMutation.graphql";
import { HiddenNote } from "./HiddenNote";
import { HideButton } from "./HideButton";
import { SuspendButton } from "./SuspendButton";

const resolveReport = graphql`
  mutation ReportCardMutation($id: ID!) {
    resolveReport(id: $id) {
      success
    }
  }
`;

export function ReportCard(props: { report: ReportCard_report$key; isResolved?: boolean }) {
  const api = useApi();
  const { id, reason, createdAt, reporter, subject } = useFragment(
    graphql`
      fragment ReportCard_report on Report {
        id
        reason
        createdAt
        reporter {
          ...UserName_user
        }
        subject {
          ... on Article @alias(as: "asArticle") {
            id
            path
            title
            hiddenBy
            author {
              ...UserName_user
              ...SuspendButton_user
            }
          }
          ... on Comment @alias(as: "asComment") {
            id
            bodyHtml
            hiddenBy
            commenter: author {
              ...UserName_user
              ...SuspendButton_user
            }
          }
          ... on User @alias(as: "asUser") {
            bio
            ...UserName_user
            ...SuspendButton_user
          }
        }
      }
    `,
    props.report,
  );
  const text = subject?.asArticle ?? subject?.asComment;
  const user = subject?.asUser ?? subject?.asArticle?.author ?? subject?.asComment?.commenter;

  return (
    <article className="card comment">
      <div className="row muted">
        Reported by {reporter ? <UserName user={reporter} /> : "someone who has left"}
        <Day of={createdAt} />
      </div>
      <strong dir="auto">{reason}</strong>
      <div className="panel stack">
        {user && <UserName user={user} />}
        <Subject subject={subject} />
      </div>
      <div className="row">
        {!props.isResolved && (
          <Action onPress={() => api.mutate<ReportCardMutation>(resolveReport, { id })}>
            Resolve
          </Action>
        )}
        {text && <HideButton id={text.id} hiddenBy={text.hiddenBy} />}
        {user && <SuspendButton user={user} />}
      </div>
      {text && <HiddenNote hiddenBy={text.hiddenBy} className="muted" />}
    </article>
  );
}

function Subject({ subject }: Pick<ReportCard_report$data, "subject">) {
  if (!subject) return "It has been deleted.";
  if (subject.asUser) return subject.asUser.bio && <p dir="auto">{subject.asUser.bio}</p>;
  if (subject.asComment) return <Prose html={subject.asComment.bodyHtml} />;
  return (
    subject.asArticle && (
      <Link className="link" to={subject.asArticle.path}>
        {subject.asArticle.title}
      </Link>
    )
  );
}
