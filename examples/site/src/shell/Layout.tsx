import { Suspense, useEffect, useLayoutEffect, type ReactNode } from "react";
import { graphql } from "react-relay";
import { Outlet, useLocation, useNavigation } from "react-router";
import { loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { useFocusOnArrival } from "../history/useFocusOnArrival";
import { useKeptPlace } from "../history/useKeptPlace";
import { viewerOf, ViewerContext } from "../session/viewer";
import type { LayoutQuery } from "./__generated__/LayoutQuery.graphql";
import { Colophon } from "./Colophon";
import { ErrorPage } from "./ErrorPages";
import { Masthead } from "./Masthead";
import { isServedPageShown, removeServedPage } from "./served";
import { SiteContext, useSite } from "./site";

export const load = (visit: Visit) =>
  loadPage<LayoutQuery>(
    visit,
    graphql`
      query LayoutQuery @live {
        site {
          name
          description
          logoUrl
          language
          menu {
            label
            url
          }
        }
        pages(first: 12) {
          nodes {
            path
            title
          }
        }
        viewer {
          canWriteArticles
          unreadNotificationCount
          user {
            id
            handle
            role
          }
        }
      }
    `,
    {},
  );

export default function Layout() {
  const [{ site, pages, viewer }] = usePageQuery<LayoutQuery>();
  const { pathname } = useLocation();
  useKeptPlace();
  useFocusOnArrival();

  return (
    <SiteContext value={{ ...site, pages: pages.nodes }}>
      <ViewerContext value={viewer ? viewerOf(viewer) : null}>
        <Frame>
          {/* With the key, one tag's or one article's state is not carried to the next. */}
          <Suspense key={pathname} fallback={<Loading />}>
            <Outlet />
          </Suspense>
        </Frame>
      </ViewerContext>
    </SiteContext>
  );
}

// It has no header, since that would be replaced along with anything typed into its search box.
export const LoadingLayout = () =>
  isServedPageShown() ? null : (
    <main>
      <Loading />
    </main>
  );

export const FailedLayout = () => (
  <Frame>
    <ErrorPage />
  </Frame>
);

const Loading = () => (
  <p className="notice" role="status">
    Loading…
  </p>
);

function Frame({ children }: { children: ReactNode }) {
  const { language, logoUrl } = useSite();
  const isNavigating = useNavigation().state !== "idle";
  useLayoutEffect(removeServedPage, []);
  useEffect(() => document.documentElement.setAttribute("lang", language), [language]);
  return (
    <>
      <link rel="alternate" type="application/atom+xml" href="/feed.xml" />
      {logoUrl && <link rel="icon" href={logoUrl} />}
      <Masthead />
      <main aria-busy={isNavigating}>{children}</main>
      <Colophon />
    </>
  );
}
