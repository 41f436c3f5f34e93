import { useCallback, useState, type ReactNode } from "react";
import { SteadyListContext, useIsSteady } from "./presses";

interface Props {
  /** Anything that changes when a row comes or goes. */
  rows: string | number | undefined;
  className?: string;
  children: ReactNode;
}

/** Rows that can move under the pointer. For a moment after they do, their `Action`s take no press. */
export function LiveList({ rows, className, children }: Props) {
  const [resizes, setResizes] = useState(0);
  const observe = useCallback((list: HTMLDivElement) => {
    let count = 0;
    // Its first call tells of no change, only of the first size.
    const observer = new ResizeObserver(() => setResizes(count++));
    observer.observe(list);
    return () => observer.disconnect();
  }, []);

  return (
    <div ref={observe} className={className}>
      <SteadyListContext value={useIsSteady(JSON.stringify([rows, resizes]))}>
        {children}
      </SteadyListContext>
    </div>
  );
}
