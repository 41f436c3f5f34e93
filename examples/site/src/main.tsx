import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { RelayEnvironmentProvider } from "react-relay";
import { createBrowserRouter } from "react-router";
import { RouterProvider } from "react-router/dom";
import { Api, ApiContext } from "./api/Api";
import { ignoreRepeatedPresses } from "./forms/presses";
import { routes } from "./routes";
import { forgetToken, keptToken, onSessionChange } from "./session/token";
import "./styles/index.css";

const root = createRoot(document.getElementById("root") as HTMLElement);

// The store, the socket and the pages all belong to one viewer. Making them anew when the viewer
// changes is the sure way to keep nothing of the last one, and unlike a reload it works offline.
function start() {
  const token = keptToken();
  const api = new Api(token, () => forgetToken(token, "refused"));
  const router = createBrowserRouter(routes(api));
  root.render(
    <StrictMode key={token}>
      <ApiContext value={api}>
        <RelayEnvironmentProvider environment={api.environment}>
          <RouterProvider router={router} />
        </RelayEnvironmentProvider>
      </ApiContext>
    </StrictMode>,
  );

  const stopListening = onSessionChange(() => {
    if (keptToken() === token) return;
    stopListening();
    router.dispose();
    api.socket.close();
    start();
  });
}

ignoreRepeatedPresses();
start();
