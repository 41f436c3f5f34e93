import { useEffect, useEffectEvent, useState } from "react";
import { sentenceFor } from "../api/ApiError";
import { useReconnection } from "../api/live";
import { useEntryState } from "../history/entries";

const PAGE_SIZE = 10;
/** The API's limit on `first`. */
const LARGEST_PAGE = 100;

/** `loadNext` or `loadPrevious`, of `usePaginationFragment`. */
export type LoadMore = (
  count: number,
  options: { onComplete: (error: Error | null) => void },
) => unknown;

export interface Paging {
  /** Tells it from the other lists of its page. */
  list: string;
  length: number;
  isLoading: boolean;
  loadMore: LoadMore;
}

/**
 * Loads a list's next page, and keeps why that failed until the site is in reach again. After Back it
 * loads as much as the reader had, which a later visit may have cut from the store.
 */
export function usePaging({ list, length, isLoading, loadMore }: Paging, hasMore = true) {
  const [failure, setFailure] = useState<string>();
  const [asked, setAsked] = useEntryState(`length of ${list}`, 0);
  const [lengthWhenLeft] = useState(asked);
  useReconnection(() => setFailure(undefined));

  const load = (count: number) =>
    loadMore(count, { onComplete: (error) => error && setFailure(sentenceFor(error)) });

  const owed = hasMore && !isLoading && !failure ? lengthWhenLeft - length : 0;
  const restore = useEffectEvent(load);
  useEffect(() => {
    if (owed > 0) restore(Math.min(owed, LARGEST_PAGE));
  }, [owed]);

  function loadPage() {
    setFailure(undefined);
    setAsked(Math.max(asked, length + PAGE_SIZE));
    load(PAGE_SIZE);
  }

  return { loadPage, failure };
}
