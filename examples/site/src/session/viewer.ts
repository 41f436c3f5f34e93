import { createContext, use } from "react";

export interface Viewer {
  id: string;
  handle: string;
  isModerator: boolean;
  isEditor: boolean;
  isAdmin: boolean;
  canWriteArticles: boolean;
  unreadNotificationCount: number;
}

/** Each may do all that those before it may. */
export const ROLES = ["MEMBER", "AUTHOR", "MODERATOR", "EDITOR", "ADMIN"] as const;

export type Role = (typeof ROLES)[number];

interface Account extends Pick<Viewer, "canWriteArticles" | "unreadNotificationCount"> {
  user: { id: string; handle: string; role: string };
}

export function viewerOf({ user: { id, handle, role }, ...rest }: Account): Viewer {
  const has = (least: Role) => ROLES.indexOf(role as Role) >= ROLES.indexOf(least);
  const [isModerator, isEditor, isAdmin] = [has("MODERATOR"), has("EDITOR"), has("ADMIN")];
  return { id, handle, isModerator, isEditor, isAdmin, ...rest };
}

export const ViewerContext = createContext<Viewer | null>(null);

/** The user who is signed in, if any. */
export const useViewer = () => use(ViewerContext);
