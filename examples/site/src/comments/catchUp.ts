// Adds the comments that were written while the page was out of reach. Loading the lists anew would cut
// each back to its first page, and take away the comment that the reader is replying to.

import { commitLocalUpdate, graphql } from "react-relay";
import type { RecordSourceProxy } from "relay-runtime";
import type { Api } from "../api/Api";
import { inGroups } from "../api/inGroups";
import type { catchUpMissedQuery } from "./__generated__/catchUpMissedQuery.graphql";
import type { catchUpOutlineQuery } from "./__generated__/catchUpOutlineQuery.graphql";
import { commentsOf, idsIn, insertComment, repliesOf } from "./lists";

const outlineQuery = graphql`
  query catchUpOutlineQuery($articleId: ID!, $threads: [ID!]!) {
    article(id: $articleId) {
      comments(order: NEWEST, first: 100) {
        nodes {
          id
        }
      }
    }
    nodes(ids: $threads) {
      ... on Comment @alias(as: "thread") {
        id
        replies(last: 100) {
          nodes {
            id
          }
        }
      }
    }
  }
`;

const missedQuery = graphql`
  query catchUpMissedQuery($ids: [ID!]!) {
    nodes(ids: $ids) {
      ... on Comment @alias(as: "comment") {
        ...Thread_comment
        parent {
          id
        }
      }
    }
  }
`;

export async function catchUp(api: Api, articleId: string, shownThreads: string[]) {
  const update = (change: (store: RecordSourceProxy) => void) =>
    commitLocalUpdate(api.environment, change);
  const missed = new Set<string>();

  for (const threads of shownThreads.length > 0 ? inGroups(shownThreads) : [[]]) {
    const { article, nodes } = await api.query<catchUpOutlineQuery>(outlineQuery, {
      articleId,
      threads,
    });
    update((store) => {
      const lists = nodes
        .flatMap((node) => node?.thread ?? [])
        .map(({ id, replies }) =>
          missedAmong(replies.nodes.toReversed(), idsIn(repliesOf(store, id))),
        );
      lists.push(missedAmong(article?.comments.nodes ?? [], idsIn(commentsOf(store, articleId))));
      for (const id of lists.flat()) missed.add(id);
    });
  }

  for (const ids of inGroups([...missed])) {
    await api.query<catchUpMissedQuery>(missedQuery, { ids });
    update((store) => {
      for (const comment of ids.map((id) => store.get(id))) {
        if (comment?.getValue("createdAt")) insertComment(store, articleId, comment);
      }
    });
  }
}

/** Those older than all that are shown were not missed, and come when the reader asks for more. */
function missedAmong(newestFirst: readonly { id: string }[], shown: unknown[]) {
  const ids = newestFirst.map(({ id }) => id);
  const oldestShown = ids.findLastIndex((id) => shown.includes(id));
  return ids
    .slice(0, oldestShown < 0 ? undefined : oldestShown)
    .filter((id) => !shown.includes(id));
}
