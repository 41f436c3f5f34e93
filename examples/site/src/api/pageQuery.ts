// Each page has one query. Its route's loader asks the server on every visit, since that answer is
// cheap and never stale while Relay's store may be. The last page stays on screen until it arrives.

import { fetchQuery, useLazyLoadQuery } from "react-relay";
import { useLoaderData } from "react-router";
import type { GraphQLTaggedNode, OperationType } from "relay-runtime";
import { environment } from "./environment";

interface LoadedQuery<Query extends OperationType> {
  query: GraphQLTaggedNode;
  variables: Query["variables"];
}

export async function loadPageQuery<Query extends OperationType>(
  query: GraphQLTaggedNode,
  variables: Query["variables"],
): Promise<LoadedQuery<Query>> {
  await fetchQuery<Query>(environment, query, variables).toPromise();
  return { query, variables };
}

/** Reads what the route's loader put in the store, and follows later changes to it. */
export function usePageQuery<Query extends OperationType>(): [
  Query["response"],
  Query["variables"],
] {
  const { query, variables } = useLoaderData<unknown>() as LoadedQuery<Query>;
  return [useLazyLoadQuery<Query>(query, variables), variables];
}

export const searchParameter = (request: Request, name: string) =>
  new URL(request.url).searchParams.get(name) ?? "";
