import { Suspense } from "react";
import { Form, Link, NavLink, Outlet, ScrollRestoration, useNavigation } from "react-router";
import { isSignedIn } from "../api/session";
import { AccountMenu } from "./AccountMenu";
import { SignInLink } from "./RequireSession";

export function Layout() {
  const isNavigating = useNavigation().state !== "idle";
  return (
    <>
      <header className="masthead">
        <Link to="/" className="brand">
          <img src="/logo.svg" alt="" /> Freshet
        </Link>
        <nav aria-label="Sections" className="tabs">
          <NavLink to="/">Latest</NavLink>
          <NavLink to="/trending">Trending</NavLink>
          <NavLink to="/archive">Archive</NavLink>
          {isSignedIn && <NavLink to="/feed">Feed</NavLink>}
        </nav>
        <Form action="/search" role="search">
          <input type="search" name="q" placeholder="Search" aria-label="Search" required />
        </Form>
        <Suspense>{isSignedIn ? <AccountMenu /> : <SignInLink>Sign in</SignInLink>}</Suspense>
      </header>
      <main aria-busy={isNavigating}>
        <Suspense>
          <Outlet />
        </Suspense>
      </main>
      <ScrollRestoration />
    </>
  );
}
