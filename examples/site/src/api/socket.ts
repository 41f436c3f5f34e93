import { createClient } from "graphql-ws/client";
import { useEffect, useEffectEvent } from "react";
import { credentials } from "./session";

export const socket = createClient({
  url: `${location.origin.replace(/^http/, "ws")}/graphql`,
  connectionParams: credentials,
  retryAttempts: Infinity,
});

/** Freshet disconnects a subscriber that may have missed events, so a reconnection means: refetch. */
export function useReconnection(refetch: () => void) {
  const onReconnection = useEffectEvent(refetch);
  useEffect(
    () =>
      socket.on("connected", (_socket, _payload, wasRetry) => {
        if (wasRetry) onReconnection();
      }),
    [],
  );
}
