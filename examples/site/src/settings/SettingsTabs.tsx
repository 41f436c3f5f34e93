import { NavLink } from "react-router";
import { useViewer } from "../session/viewer";

export function SettingsTabs() {
  if (!useViewer()?.isAdmin) return null;
  return (
    <nav aria-label="Whose settings" className="tabs">
      <NavLink to="/settings" end>
        Yours
      </NavLink>
      <NavLink to="/settings/site">The site’s</NavLink>
    </nav>
  );
}
