import { useEffect, useEffectEvent, useRef } from "react";
import { Alert } from "../forms/Alert";
import { usePaging, type LoadMore } from "./usePaging";

/** The part of `usePaginationFragment`'s result that this needs, and how many rows are shown. */
interface Pagination {
  length: number;
  hasNext: boolean;
  isLoadingNext: boolean;
  loadNext: LoadMore;
}

/** Stands at the end of a list, and loads the next page as it nears the screen. */
export function EndlessScroll({ length, hasNext, isLoadingNext, loadNext }: Pagination) {
  const marker = useRef<HTMLParagraphElement>(null);
  const { loadPage, failure } = usePaging(
    { list: "main", length, isLoading: isLoadingNext, loadMore: loadNext },
    hasNext,
  );
  const isReady = hasNext && !isLoadingNext && !failure;
  const onNear = useEffectEvent(loadPage);

  // A new observer reports at once, so pages keep coming until they fill a tall screen.
  useEffect(() => {
    if (!isReady || !marker.current) return;
    const observer = new IntersectionObserver(
      (entries) => {
        if (entries.some((entry) => entry.isIntersecting)) onNear();
      },
      { rootMargin: "400px" },
    );
    observer.observe(marker.current);
    return () => observer.disconnect();
  }, [isReady]);

  return (
    <p ref={marker} className="notice list-end">
      {failure ? (
        <>
          <Alert>{failure}</Alert> <button onClick={loadPage}>Try again</button>
        </>
      ) : hasNext ? (
        "Loading…"
      ) : (
        "That is everything."
      )}
    </p>
  );
}
