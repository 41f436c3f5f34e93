// Relay's store and the WebSocket both belong to one viewer. Loading the page anew when the viewer
// changes is the sure way to keep nothing of the last one.

const STORAGE_KEY = "freshet:token";
const token = localStorage.getItem(STORAGE_KEY);

export const isSignedIn = token !== null;

/** Serves both as HTTP headers and as the WebSocket's connection parameters. */
export const credentials: Record<string, string> = token
  ? { authorization: `Bearer ${token}` }
  : {};

export function startSession(newToken: string, destination: string) {
  localStorage.setItem(STORAGE_KEY, newToken);
  location.assign(destination);
}

export function endSession() {
  localStorage.removeItem(STORAGE_KEY);
  location.reload();
}
