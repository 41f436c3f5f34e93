import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { ApiError } from "../api/ApiError";
import { useDraft } from "../drafts/useDraft";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import type { CommentFormAddMutation } from "./__generated__/CommentFormAddMutation.graphql";
import { insertComment } from "./lists";

const addComment = graphql`
  mutation CommentFormAddMutation($input: AddCommentInput!) {
    addComment(input: $input) {
      comment {
        id
        ...Thread_comment
        author {
          id
        }
        parent {
          id
        }
        article {
          commentCount
        }
      }
    }
  }
`;

const CAUTION =
  "An earlier try got no answer, but may have arrived. Look for it among the comments, as changed text makes a new one.";

/** `answered` is the id of the article, or of the comment that is replied to. */
export const draftName = (answered: string) => `comment:${answered}`;

interface Props {
  articleId: string;
  parentId?: string;
  /** The box then stays only while it has text, which its writer may want to copy. */
  isClosed?: boolean;
  autoFocus?: boolean;
  onSent?: (id: string) => void;
}

export function CommentForm({ articleId, parentId, isClosed, autoFocus, onSent }: Props) {
  const api = useApi();
  const draft = useDraft(draftName(parentId ?? articleId), { body: "" });
  if (isClosed && !draft.isChanged) return null;

  async function add(body: string, idempotencyKey: string) {
    const added = await api.mutate<CommentFormAddMutation>(
      addComment,
      { input: { articleId, parentId, body, idempotencyKey } },
      {
        updater(store) {
          const comment = store.getRootField("addComment").getLinkedRecord("comment");
          insertComment(store, articleId, comment);
        },
      },
    );
    // A repeated request gives the first comment, even if it was deleted and stays only for its replies.
    if (!added.addComment.comment.author) {
      throw new ApiError({ message: "deleted", extensions: { code: "NOT_FOUND" } });
    }
    return added.addComment.comment.id;
  }

  async function send() {
    const sent = draft.fields.body;
    const { result, isAllSent } = await draft.send(
      ({ fields, idempotencyKey }) => add(fields.body, idempotencyKey),
      ({ body }) => ({ body: body.startsWith(sent) ? body.slice(sent.length).trimStart() : body }),
    );
    if (isAllSent) onSent?.(result);
  }

  return (
    <Form submitLabel="Send" onSubmit={send} caution={draft.isInDoubt && CAUTION}>
      <Field
        label={parentId ? "Your reply" : "Your comment"}
        rows={3}
        dir="auto"
        required
        autoFocus={autoFocus}
        {...draft.bind("body")}
      />
    </Form>
  );
}
