import { Link, NavLink } from "react-router";
import { useApi } from "../api/Api";
import { post } from "../api/http";
import { SignInLink } from "./RequireSession";
import { forgetToken } from "./token";
import { useViewer } from "./viewer";

/** What stays in view on a phone too. */
export function AccountButtons() {
  const { token } = useApi();
  const viewer = useViewer();
  const unread = viewer?.unreadNotificationCount ?? 0;
  if (!token) return <SignInLink>Sign in</SignInLink>;
  return (
    <>
      <NavLink to="/notifications" className="bell">
        <svg viewBox="0 0 24 24" aria-hidden>
          <path d="M6 17V11a6 6 0 0 1 12 0v6l1.5 1.5h-15zM10 21h4" />
        </svg>
        <span className="unseen">Notifications</span>{" "}
        {unread > 0 && <span className="badge">{unread}</span>}
      </NavLink>
      {viewer?.canWriteArticles && (
        <Link to="/write" className="button primary">
          Write
        </Link>
      )}
    </>
  );
}

export function AccountMenu() {
  const { token } = useApi();
  const viewer = useViewer();
  if (!token) return null;

  // It does not wait for the server, so that one can leave a shared computer while it is offline.
  function signOut() {
    forgetToken(token, "chosen");
    post(token, { query: "mutation { signOut { success } }", variables: {} }).catch(console.warn);
  }

  return (
    <nav aria-label="Account" className="tabs">
      <NavLink to="/feed">Feed</NavLink>
      <NavLink to="/bookmarks">Bookmarks</NavLink>
      {viewer?.canWriteArticles && <NavLink to="/drafts">Drafts</NavLink>}
      {viewer?.isModerator && <NavLink to="/moderation">Moderation</NavLink>}
      <NavLink to="/settings">Settings</NavLink>
      <button className="quiet" onClick={signOut}>
        Sign out
      </button>
    </nav>
  );
}
