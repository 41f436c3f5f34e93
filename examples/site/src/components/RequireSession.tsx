import type { ReactNode } from "react";
import { Link, Outlet, useLocation } from "react-router";
import { isSignedIn } from "../api/session";

/** The state of a navigation to the sign-in or sign-up page. */
export type ReturnTo = { returnTo: string } | null;

export function SignInLink({ children }: { children: ReactNode }) {
  const { pathname, search } = useLocation();
  const returnTo = pathname.startsWith("/sign-") ? "/" : pathname + search;
  return (
    <Link to="/sign-in" state={{ returnTo } satisfies ReturnTo} className="button">
      {children}
    </Link>
  );
}

export function RequireSession() {
  if (isSignedIn) return <Outlet />;
  return (
    <p className="notice">
      <SignInLink>Sign in to see this page</SignInLink>
    </p>
  );
}
