import { graphql } from "react-relay";
import type { Api } from "../api/Api";
import type { savingCreateMutation } from "./__generated__/savingCreateMutation.graphql";
import type { savingUpdateMutation } from "./__generated__/savingUpdateMutation.graphql";
import { inputOf, type changesOf, type Manuscript } from "./manuscript";

interface Terms {
  kind: "POST" | "PAGE";
  draft: boolean;
  idempotencyKey: string;
}

export async function create(api: Api, manuscript: Manuscript, terms: Terms) {
  const { saved } = await api.mutate<savingCreateMutation>(
    graphql`
      mutation savingCreateMutation($input: CreateArticleInput!) {
        saved: createArticle(input: $input) {
          article {
            id
            path
          }
        }
      }
    `,
    { input: { ...inputOf(manuscript), ...terms } },
  );
  return saved.article;
}

/** The server refuses to overwrite any edit that came after `expectedVersion`. */
export async function update(
  api: Api,
  id: string,
  changes: ReturnType<typeof changesOf>,
  expectedVersion: number,
) {
  const { saved } = await api.mutate<savingUpdateMutation>(
    graphql`
      mutation savingUpdateMutation($input: UpdateArticleInput!) {
        saved: updateArticle(input: $input) {
          article {
            id
            path
          }
        }
      }
    `,
    { input: { ...changes, id, expectedVersion } },
  );
  return saved.article;
}
