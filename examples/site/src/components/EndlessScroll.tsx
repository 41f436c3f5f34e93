import { useEffect, useEffectEvent, useRef, useState } from "react";
import { Failure } from "./Failure";

const PAGE_SIZE = 10;

/** The part of `usePaginationFragment`'s result that this needs. */
interface Pagination {
  hasNext: boolean;
  isLoadingNext: boolean;
  loadNext: (count: number, options: { onComplete: (error: Error | null) => void }) => unknown;
}

/** Stands at the end of a list, and loads the next page as it nears the screen. */
export function EndlessScroll({ hasNext, isLoadingNext, loadNext }: Pagination) {
  const marker = useRef<HTMLParagraphElement>(null);
  const [failure, setFailure] = useState<string>();
  const isReady = hasNext && !isLoadingNext && !failure;
  const loadPage = useEffectEvent(() =>
    loadNext(PAGE_SIZE, { onComplete: (error) => setFailure(error?.message) }),
  );

  // A new observer reports at once, so pages keep coming until they fill a tall screen.
  useEffect(() => {
    if (!isReady || !marker.current) return;
    const observer = new IntersectionObserver(
      (entries) => {
        if (entries.some((entry) => entry.isIntersecting)) loadPage();
      },
      { rootMargin: "400px" },
    );
    observer.observe(marker.current);
    return () => observer.disconnect();
  }, [isReady]);

  if (failure) {
    return (
      <p className="notice">
        <Failure message={failure} />{" "}
        <button onClick={() => setFailure(undefined)}>Try again</button>
      </p>
    );
  }
  return (
    <p ref={marker} className="notice">
      {hasNext ? "Loading…" : "That is everything."}
    </p>
  );
}
