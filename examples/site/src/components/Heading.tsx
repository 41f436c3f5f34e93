/** A page's heading, which also names the browser's tab. */
export function Heading({ children }: { children: string }) {
  return (
    <>
      <title>{`${children} · Freshet`}</title>
      <h1>{children}</h1>
    </>
  );
}
