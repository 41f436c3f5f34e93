import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { Action } from "../forms/Action";
import { useViewer } from "../session/viewer";
import type { HideButtonMutation } from "./__generated__/HideButtonMutation.graphql";

const setHidden = graphql`
  mutation HideButtonMutation($id: ID!, $hidden: Boolean!) {
    hide(id: $id) @include(if: $hidden) {
      node {
        ... on Article {
          hidden
          hiddenBy
        }
        ... on Comment {
          hidden
          hiddenBy
        }
      }
    }
    unhide(id: $id) @skip(if: $hidden) {
      node {
        ... on Article {
          hidden
          hiddenBy
        }
        ... on Comment {
          hidden
          hiddenBy
        }
      }
    }
  }
`;

interface Props {
  /** Of an article or a comment. */
  id: string;
  hiddenBy: readonly string[];
}

export function HideButton({ id, hiddenBy }: Props) {
  const api = useApi();
  if (!useViewer()?.isModerator) return null;

  // What only a suspension hides would come back when that ends, so it can still be hidden.
  const isHidden = hiddenBy.includes("MODERATOR");
  const toggle = () => api.mutate<HideButtonMutation>(setHidden, { id, hidden: !isHidden });
  return (
    <Action className="quiet" isOn={isHidden} onPress={toggle}>
      {isHidden ? "Unhide" : "Hide"}
    </Action>
  );
}
