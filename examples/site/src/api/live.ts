import { useEffect, useEffectEvent } from "react";
import {
  createOperationDescriptor,
  getRequest,
  type GraphQLTaggedNode,
  type Variables,
} from "relay-runtime";
import { useApi } from "./Api";

/**
 * Keeps Relay's store in step with a query that is marked `@live`, and does nothing for another.
 * Each result is whole, so it would cut a `@connection` back to its first page.
 */
export function useLive(
  query: GraphQLTaggedNode,
  variables: Variables,
  onResult?: (data: unknown) => void,
) {
  const report = useEffectEvent((data: unknown) => onResult?.(data));
  const { environment, socket } = useApi();
  const variablesText = JSON.stringify(variables);

  useEffect(() => {
    const request = getRequest(query);
    const { text } = request.params;
    if (!text?.includes("@live")) return;
    const variables = JSON.parse(variablesText) as Variables;
    const operation = createOperationDescriptor(request, variables);
    return socket.listen({ query: text, variables }, (data) => {
      environment.commitPayload(operation, data);
      report(data);
    });
  }, [environment, socket, query, variablesText]);
}

/** Milliseconds before the first retry, and before any later one. */
const [SHORTEST_PAUSE, LONGEST_PAUSE] = [1000, 30_000];

/**
 * Runs `catchUp` when the site is in reach again, and after each failure until it has worked. Events may
 * have been missed meanwhile.
 */
export function useReconnection(catchUp: () => unknown) {
  const { socket } = useApi();
  const attempt = useEffectEvent(catchUp);

  useEffect(() => {
    let retry: number | undefined;
    let isMounted = true;
    async function run(pause: number) {
      clearTimeout(retry);
      try {
        await attempt();
      } catch {
        const next = Math.min(2 * pause, LONGEST_PAUSE);
        if (isMounted) retry = window.setTimeout(() => void run(next), pause);
      }
    }
    const stopWatching = socket.watch(() => socket.isDown() || void run(SHORTEST_PAUSE));
    return () => {
      isMounted = false;
      clearTimeout(retry);
      stopWatching();
    };
  }, [socket]);
}
