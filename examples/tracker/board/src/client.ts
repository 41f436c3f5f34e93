import {
  ApolloClient,
  ApolloLink,
  CombinedGraphQLErrors,
  HttpLink,
  InMemoryCache,
  makeVar,
} from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { getMainDefinition } from "@apollo/client/utilities";
import { CloseCode, createClient as createSocket } from "graphql-ws";

export const isOffline = makeVar(false);

/** `onRefused` is called if the token is unknown, or once it has been revoked. */
export function createClient(token: string, onRefused: () => void) {
  const credentials = { authorization: `Token ${token}` };
  const isRefusal = (event: unknown) =>
    (event as { code?: CloseCode }).code === CloseCode.Forbidden;
  // After a cut it sends its live queries again, and each then starts with its whole result.
  const socket = createSocket({
    url: `${location.origin.replace(/^http/, "ws")}/graphql`,
    connectionParams: credentials,
    retryAttempts: Infinity,
    shouldRetry: (event) => !isRefusal(event),
    retryWait: () => new Promise((resolve) => setTimeout(resolve, 500 + Math.random() * 1500)),
    on: {
      connected: () => isOffline(false),
      closed: (event) => (isRefusal(event) ? onRefused() : isOffline(true)),
    },
  });
  return new ApolloClient({
    link: ApolloLink.split(
      ({ query }) =>
        getMainDefinition(query).directives?.some(({ name }) => name.value === "live") ?? false,
      new GraphQLWsLink(socket),
      new HttpLink({ uri: "/graphql", headers: credentials }),
    ),
    cache: new InMemoryCache(),
    // A live query never ends, so one that joined another would miss the result so far.
    queryDeduplication: false,
    // Live queries bring each change in order, so nothing else may write to what they show.
    defaultOptions: {
      watchQuery: { fetchPolicy: "no-cache" },
      mutate: { fetchPolicy: "no-cache" },
    },
  });
}

/** What to tell someone whose mutation has failed. */
export function explain(failure: unknown) {
  const [error] = CombinedGraphQLErrors.is(failure) ? failure.errors : [];
  if (!error || error.extensions?.mayHaveCommitted)
    return "No answer came. Look at the board before you try again.";
  if (error.extensions?.field === "if") return "Someone else has just moved that issue.";
  return `That was not saved: ${error.message}.`;
}
