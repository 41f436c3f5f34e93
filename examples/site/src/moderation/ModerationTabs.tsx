import { NavLink } from "react-router";

export function ModerationTabs() {
  return (
    <nav aria-label="Moderation" className="tabs">
      <NavLink to="/moderation" end>
        Reports
      </NavLink>
      <NavLink to="/moderation/resolved">Resolved</NavLink>
      <NavLink to="/moderation/log">Log</NavLink>
    </nav>
  );
}
