import { useRouteError } from "react-router";
import { Failure } from "../components/Failure";
import { Heading } from "../components/Heading";

export function NotFoundPage() {
  return <Heading>There is no such page</Heading>;
}

export function ErrorPage() {
  const error = useRouteError();
  return (
    <>
      <Heading>This page could not be loaded</Heading>
      <Failure message={error instanceof Error ? error.message : undefined} />
    </>
  );
}
