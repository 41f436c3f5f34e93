import { useSyncExternalStore } from "react";
import { useApi } from "../api/Api";
import { wasTokenRefused } from "../session/token";
import { currentNews, tell, watchNews } from "./news";

/** Says what the reader could not otherwise know: that they are offline or were signed out, and any news. */
export function Notices() {
  const { socket } = useApi();
  const isOffline = useSyncExternalStore(socket.watch, socket.isDown);
  const news = useSyncExternalStore(watchNews, currentNews);
  return (
    <div role="status" className="notices">
      {isOffline && (
        <p className="offline">
          You are offline. What you type is kept, and the page will catch up.
        </p>
      )}
      {news && (
        <p className="news">
          {news} <button onClick={() => tell(undefined)}>Dismiss</button>
        </p>
      )}
      {!news && wasTokenRefused() && (
        <p>You were signed out. Sign in again to get back what you typed.</p>
      )}
    </div>
  );
}
