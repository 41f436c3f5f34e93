import { CloseCode, createClient, type Client } from "graphql-ws/client";
import { credentials, type Operation } from "./http";

/** Milliseconds between pings, and for a handshake or a pong. A cut network closes nothing by itself. */
const PING_INTERVAL = 10_000;
const PATIENCE = 5000;
const LONGEST_PAUSE = 8000;

/** A WebSocket that never gives up. It is always open, so it also tells if the site is in reach. */
export class Socket {
  readonly #client: Client;
  readonly #watchers = new Set<() => void>();
  readonly #lifetime = new AbortController();
  #isDown = false;

  constructor(token: string | null, onTokenRefused: () => void) {
    let deadline: number | undefined;
    const awaitAnswer = () => {
      clearTimeout(deadline);
      deadline = window.setTimeout(() => this.#client.terminate(), PATIENCE);
    };
    this.#client = createClient({
      url: `${location.origin.replace(/^http/, "ws")}/graphql`,
      connectionParams: credentials(token),
      lazy: false,
      keepAlive: PING_INTERVAL,
      retryAttempts: Infinity,
      shouldRetry: () => !this.#lifetime.signal.aborted,
      retryWait: pause,
      onNonLazyError: () => this.#setDown(true),
      on: {
        connecting: awaitAnswer,
        connected: () => {
          clearTimeout(deadline);
          this.#setDown(false);
        },
        ping: (wasReceived) => wasReceived || awaitAnswer(),
        pong: () => clearTimeout(deadline),
        closed: (event) => {
          clearTimeout(deadline);
          if ((event as { code: CloseCode }).code === CloseCode.Forbidden) onTokenRefused();
          this.#setDown(true);
        },
      },
    });
    addEventListener("offline", () => this.#client.terminate(), { signal: this.#lifetime.signal });
  }

  readonly isDown = () => this.#isDown;

  /** Calls `watcher` whenever `isDown` changes, until the function that this returns is called. */
  readonly watch = (watcher: () => void) => {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  };

  /** Runs a subscription or a live query, again after each reconnection, until it is stopped. */
  listen(operation: Operation, onData: (data: Record<string, unknown>) => void) {
    return this.#client.subscribe(operation, {
      // The page was loaded over HTTP, and is still worth reading if its updates fail.
      next: ({ data, errors }) => data && !errors && onData(data),
      error: console.warn,
      complete: () => undefined,
    });
  }

  close() {
    this.#lifetime.abort();
    Promise.resolve(this.#client.dispose()).catch(() => undefined);
  }

  #setDown(isDown: boolean) {
    if (isDown === this.#isDown) return;
    this.#isDown = isDown;
    for (const watcher of this.#watchers) watcher();
  }
}

/** Partly random, so that all readers do not return to a restarted server at once. */
function pause(retries: number) {
  const milliseconds = Math.min(500 * 2 ** retries, LONGEST_PAUSE) * (0.5 + Math.random() / 2);
  return new Promise<void>((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("online", () => resolve(), { signal: AbortSignal.timeout(LONGEST_PAUSE) });
  });
}
