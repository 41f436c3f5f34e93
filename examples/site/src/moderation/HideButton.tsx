import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { Action } from "../forms/Action";
import { useViewer } from "../session/viewer";
import type { HideButtonMutation } from "./__generated__/HideButtonMutation.graphql";

const setHidden = graphql`
  mutation HideButtonMutation($id: ID!, $hidden: Boolean!, $reason: String) {
    hide(id: $id, reason: $reason) @include(if: $hidden) {
      node {
        ... on Article {
          hidden
        }
        ... on Comment {
          hidden
        }
      }
    }
    unhide(id: $id) @skip(if: $hidden) {
      node {
        ... on Article {
          hidden
        }
        ... on Comment {
          hidden
        }
      }
    }
  }
`;

interface Props {
  /** Of an article or a comment. */
  id: string;
  isHidden: boolean;
  /** For the log. */
  reason?: string;
}

export function HideButton({ id, isHidden, reason }: Props) {
  const api = useApi();
  if (!useViewer()?.isModerator) return null;

  const toggle = () => api.mutate<HideButtonMutation>(setHidden, { id, hidden: !isHidden, reason });
  return (
    <Action className="quiet" isOn={isHidden} onPress={toggle}>
      {isHidden ? "Unhide" : "Hide"}
    </Action>
  );
}
