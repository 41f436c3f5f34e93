// Moves an article between being a draft, scheduled and public.

import { useState } from "react";
import { graphql, useFragment } from "react-relay";
import { useApi } from "../api/Api";
import { Refusal } from "../api/ApiError";
import { formatDay } from "../format";
import { Action } from "../forms/Action";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import { returnToTop } from "../history/useFocusOnArrival";
import { Moment } from "../shell/Day";
import type { Publishing_article$key } from "./__generated__/Publishing_article.graphql";
import type { PublishingMutation } from "./__generated__/PublishingMutation.graphql";
import type { PublishingWithdrawMutation } from "./__generated__/PublishingWithdrawMutation.graphql";

const fragment = graphql`
  fragment Publishing_article on Article {
    id
    status
    hidden
    publishedAt
    firstPublishedAt
    viewerCanEdit
  }
`;

const publishArticle = graphql`
  mutation PublishingMutation($id: ID!, $at: DateTime) {
    publishArticle(id: $id, at: $at) {
      article {
        ...Publishing_article
      }
    }
  }
`;

const unpublishArticle = graphql`
  mutation PublishingWithdrawMutation($id: ID!) {
    unpublishArticle(id: $id) {
      article {
        ...Publishing_article
      }
    }
  }
`;

/** Stands above an article that is not public yet. */
export function Publishing(props: { article: Publishing_article$key }) {
  const api = useApi();
  const { id, status, publishedAt, firstPublishedAt, viewerCanEdit } = useFragment(
    fragment,
    props.article,
  );
  const [time, setTime] = useState("");
  if (status === "PUBLISHED") return null;

  const publish = (at?: string) =>
    api.mutate<PublishingMutation>(publishArticle, { id, at }).then(returnToTop);
  function schedule() {
    // The API would take a time that is past as a date to publish under, at once.
    const at = new Date(time);
    if (!(at.getTime() > Date.now())) throw new Refusal("Choose a time that is still to come.");
    return publish(at.toISOString());
  }

  return (
    <section aria-label="Publishing" className="panel stack">
      <strong>
        {publishedAt ? (
          <>
            Scheduled for <Moment of={publishedAt} />.
          </>
        ) : (
          "This is a draft."
        )}{" "}
        Only its author and editors can see it.
      </strong>
      {viewerCanEdit && (
        <>
          <div className="row">
            <Action className="primary" onPress={() => publish()}>
              Publish now
            </Action>
            {firstPublishedAt && (
              <Action onPress={() => publish(firstPublishedAt)}>
                Publish as of {formatDay(firstPublishedAt)}
              </Action>
            )}
          </div>
          <Form submitLabel="Schedule" onSubmit={schedule}>
            <Field
              label="Or later, by your own clock"
              type="datetime-local"
              required
              value={time}
              onText={setTime}
            />
          </Form>
        </>
      )}
    </section>
  );
}

export function UnpublishButton(props: { article: Publishing_article$key }) {
  const api = useApi();
  const { id, status, hidden, viewerCanEdit } = useFragment(fragment, props.article);
  if (!viewerCanEdit || hidden || status === "DRAFT") return null;

  const unpublish = () =>
    api.mutate<PublishingWithdrawMutation>(unpublishArticle, { id }).then(returnToTop);
  return status === "SCHEDULED" ? (
    <Action className="quiet" onPress={unpublish}>
      Cancel the schedule
    </Action>
  ) : (
    <Action className="quiet" onPress={unpublish} confirmation="Make this a draft again?">
      Unpublish
    </Action>
  );
}
