import { graphql, useFragment } from "react-relay";
import { useApi } from "../api/Api";
import { Action } from "../forms/Action";
import { useViewer } from "../session/viewer";
import type { PinButton_article$key } from "./__generated__/PinButton_article.graphql";
import type { PinButtonMutation } from "./__generated__/PinButtonMutation.graphql";

const setPinned = graphql`
  mutation PinButtonMutation($id: ID!, $wanted: Boolean!) {
    pinArticle(id: $id) @include(if: $wanted) {
      article {
        isPinned
      }
    }
    unpinArticle(id: $id) @skip(if: $wanted) {
      article {
        isPinned
      }
    }
  }
`;

export function PinButton(props: { article: PinButton_article$key }) {
  const api = useApi();
  const { id, kind, isPinned } = useFragment(
    graphql`
      fragment PinButton_article on Article {
        id
        kind
        isPinned
      }
    `,
    props.article,
  );
  if (!useViewer()?.isEditor || kind !== "POST") return null;

  const toggle = () => api.mutate<PinButtonMutation>(setPinned, { id, wanted: !isPinned });
  return (
    <Action className="quiet" isOn={isPinned} onPress={toggle}>
      {isPinned ? "Unpin" : "Pin to the front page"}
    </Action>
  );
}
