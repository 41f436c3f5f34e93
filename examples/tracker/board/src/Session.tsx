import { ApolloProvider } from "@apollo/client/react";
import { useEffect, useMemo, useState } from "react";
import { Board } from "./Board";
import { createClient } from "./client";

// Each window has its own, so two can be two people.
const TOKEN_KEY = "board:token";

export function Session() {
  const [token, setToken] = useState(() => sessionStorage.getItem(TOKEN_KEY) ?? "");
  const [wasRefused, setWasRefused] = useState(false);
  useEffect(() => sessionStorage.setItem(TOKEN_KEY, token), [token]);
  const client = useMemo(() => {
    const refuse = () => {
      setToken("");
      setWasRefused(true);
    };
    return token ? createClient(token, refuse) : null;
  }, [token]);

  function signIn(form: FormData) {
    setWasRefused(false);
    setToken((form.get("token") as string).trim());
  }

  if (client)
    return (
      <ApolloProvider client={client}>
        <Board onSignOut={() => setToken("")} />
      </ApolloProvider>
    );
  return (
    <main>
      <h1>Board</h1>
      <form action={signIn}>
        <label>
          Token <input name="token" required autoComplete="off" />
        </label>
        <button>Sign in</button>
      </form>
      {wasRefused && <p role="alert">That token is unknown, or has been revoked.</p>}
      <p>Try token-1 here, and token-5 in another window.</p>
    </main>
  );
}
