import { Link, useRevalidator, useRouteError } from "react-router";
import { ApiError, isFinal, sentenceFor } from "../api/ApiError";
import { useReconnection } from "../api/live";
import { Alert } from "../forms/Alert";
import { Heading } from "./Heading";

/** For a page's `load` to throw, where the address can name nothing. */
export class NoSuchPage extends Error {}

export function NotFoundPage() {
  return (
    <div className="notice">
      <meta name="robots" content="noindex" />
      <Heading>There is no such page</Heading>
      <p>
        It may have been removed, or its address mistyped. Try a search, or see{" "}
        <Link to="/">the latest articles</Link>.
      </p>
    </div>
  );
}

/** For what another try would not change. `children` say why. */
export function RefusedPage({ children }: { children: string }) {
  return (
    <div className="notice">
      <Heading>This page cannot be shown</Heading>
      <p>
        {children} See <Link to="/">the latest articles</Link>.
      </p>
    </div>
  );
}

export function ErrorPage() {
  const error = useRouteError();
  const { revalidate } = useRevalidator();
  const isFromApi = error instanceof ApiError;
  // Otherwise the page's code could not be fetched, and a browser tries that only once.
  const retry = () => (isFromApi ? void revalidate() : location.reload());
  useReconnection(() => error instanceof NoSuchPage || retry());
  if (error instanceof NoSuchPage) return <NotFoundPage />;
  if (isFinal(error)) return <RefusedPage>{sentenceFor(error)}</RefusedPage>;

  return (
    <div className="notice">
      <Heading>This page could not be loaded</Heading>
      <p>
        <Alert>{sentenceFor(error)}</Alert>
      </p>
      <p>
        <button onClick={retry}>Try again</button> or see <Link to="/">the latest articles</Link>.
      </p>
    </div>
  );
}
