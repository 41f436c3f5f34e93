// A subscription tells only of new comments. Live queries follow the edits and deletions of those on screen.

import { createContext, use, useCallback, useEffect, useState, type ReactNode } from "react";
import { commitLocalUpdate, graphql } from "react-relay";
import { useApi } from "../api/Api";
import { inGroups } from "../api/inGroups";
import { useLive } from "../api/live";
import type { KeptCurrentQuery } from "./__generated__/KeptCurrentQuery.graphql";

/** A socket takes 20 live queries, and the page has others. */
const MOST_QUERIES = 15;

const query = graphql`
  query KeptCurrentQuery($ids: [ID!]!) @live {
    nodes(ids: $ids) {
      ...Comment_comment @alias
    }
  }
`;

const FollowContext = createContext<((id: string) => () => void) | null>(null);

/** For a comment that is on screen inside `KeptCurrent`. */
export function useKeptCurrent(id: string) {
  const follow = use(FollowContext);
  useEffect(() => follow?.(id), [follow, id]);
}

export function KeptCurrent({ children }: { children: ReactNode }) {
  const [ids, setIds] = useState<string[]>([]);
  const follow = useCallback((id: string) => {
    setIds((shown) => [...shown, id]);
    return () => setIds((shown) => shown.filter((other) => other !== id));
  }, []);

  return (
    <FollowContext value={follow}>
      {children}
      {inGroups(ids)
        .slice(0, MOST_QUERIES)
        .map((group, index) => (
          <Group key={index} ids={group} />
        ))}
    </FollowContext>
  );
}

function Group({ ids }: { ids: string[] }) {
  const { environment } = useApi();
  useLive(query, { ids }, (data) => {
    const { nodes } = data as KeptCurrentQuery["response"];
    commitLocalUpdate(environment, (store) => {
      for (const id of ids.filter((_, index) => !nodes[index]))
        store.get(id)?.setValue(null, "author");
    });
  });
  return null;
}
