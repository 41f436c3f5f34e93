// Each page has one query. Its `load` asks the server on every visit, since that answer is cheap and
// never stale while Relay's store may be. The last page stays on screen until it arrives.

import { useLazyLoadQuery } from "react-relay";
import {
  redirect,
  replace,
  useLoaderData,
  type LoaderFunctionArgs,
  type Params,
} from "react-router";
import {
  createOperationDescriptor,
  getRequest,
  type GraphQLTaggedNode,
  type OperationType,
} from "relay-runtime";
import type { Api } from "./Api";
import { useLive } from "./live";

export interface Visit {
  api: Api;
  path: string;
  params: Params;
  search: URLSearchParams;
  /** Whether the reader came by Back or Forward. */
  isReturn: boolean;
}

interface LoadedQuery<Query extends OperationType> {
  query: GraphQLTaggedNode;
  variables: Query["variables"];
}

// A loader is not told how the reader came. On Back, the address changes before it runs.
let returnedTo: string | undefined;
addEventListener("popstate", () => (returnedTo = location.href.split("#")[0]));

export function visitOf(api: Api, { params, request }: LoaderFunctionArgs): Visit {
  const isReturn = request.url.split("#")[0] === returnedTo;
  returnedTo = undefined;
  const { pathname: path, searchParams: search } = new URL(request.url);
  return { api, path, params, search, isReturn };
}

/**
 * Sends the reader on, and leaves one entry in the history. After a click the current entry is still the page
 * that they come from, which must not be replaced. A loader is not given the `#` part, so then that is lost.
 */
export const forward = ({ path }: Visit, to: string): Response =>
  location.pathname === path ? replace(to + location.hash) : redirect(to);

export async function loadPage<Query extends OperationType>(
  { api }: Visit,
  query: GraphQLTaggedNode,
  variables: Query["variables"],
): Promise<LoadedQuery<Query> & { data: Query["response"] }> {
  return { query, variables, data: await api.query<Query>(query, variables) };
}

/** For a list that grows as it is scrolled. Asking again on Back would cut it to its first page. */
export async function loadScrolledPage<Query extends OperationType>(
  visit: Visit,
  query: GraphQLTaggedNode,
  variables: Query["variables"],
): Promise<LoadedQuery<Query>> {
  const operation = createOperationDescriptor(getRequest(query), variables);
  const isKept = visit.isReturn && visit.api.environment.check(operation).status === "available";
  return isKept ? { query, variables } : loadPage<Query>(visit, query, variables);
}

/** Reads what the page's `load` put in the store, and follows later changes to it. */
export function usePageQuery<Query extends OperationType>(): [
  Query["response"],
  Query["variables"],
] {
  const { query, variables } = useLoaderData<unknown>() as LoadedQuery<Query>;
  useLive(query, variables);
  return [useLazyLoadQuery<Query>(query, variables), variables];
}
