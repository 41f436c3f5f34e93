import { useState, type SubmitEvent } from "react";
import { graphql } from "react-relay";
import { useAction } from "../api/useAction";
import { Failure } from "../components/Failure";
import type { CommentFormMutation } from "./__generated__/CommentFormMutation.graphql";
import { insertComment } from "./insertComment";

interface Props {
  articleId: string;
  parentId?: string;
  onSent?: () => void;
}

export function CommentForm({ articleId, parentId, onSent }: Props) {
  const [body, setBody] = useState("");
  const { run, isPending, failure } = useAction<CommentFormMutation>(graphql`
    mutation CommentFormMutation($input: AddCommentInput!) {
      addComment(input: $input) {
        comment {
          ...Thread_comment
          parent {
            id
          }
          article {
            commentCount
          }
        }
      }
    }
  `);

  function send(event: SubmitEvent) {
    event.preventDefault();
    run({
      variables: { input: { articleId, parentId, body } },
      updater: (store) =>
        insertComment(
          store,
          articleId,
          store.getRootField("addComment").getLinkedRecord("comment"),
        ),
      onCompleted() {
        setBody("");
        onSent?.();
      },
    });
  }

  const label = parentId ? "Your reply" : "Your comment";
  return (
    <form className="stack" onSubmit={send}>
      <textarea
        aria-label={label}
        placeholder={label}
        value={body}
        onChange={(event) => setBody(event.target.value)}
        rows={3}
        required
      />
      <div className="row">
        <button className="primary" disabled={isPending}>
          Send
        </button>
        <Failure message={failure} />
      </div>
    </form>
  );
}
