import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { RelayEnvironmentProvider } from "react-relay";
import { createBrowserRouter, RouterProvider } from "react-router";
import { environment } from "./api/environment";
import { Layout } from "./components/Layout";
import { RequireSession } from "./components/RequireSession";
import { ArchivePage, loadArchivePage, redirectToLatestMonth } from "./pages/ArchivePage";
import { ArticlePage, loadArticlePage } from "./pages/ArticlePage";
import { EditArticlePage, NewArticlePage, loadEditArticlePage } from "./pages/EditorPages";
import { ErrorPage, NotFoundPage } from "./pages/ErrorPages";
import { FeedPage, loadFeedPage } from "./pages/FeedPage";
import { FrontPage, loadFrontPage } from "./pages/FrontPage";
import { SearchPage, loadSearchPage } from "./pages/SearchPage";
import { SignInPage, SignUpPage } from "./pages/SessionPages";
import { TagPage, loadTagPage } from "./pages/TagPage";
import { TrendingPage, loadTrendingPage } from "./pages/TrendingPage";
import "./style.css";

const pages = [
  { index: true, Component: FrontPage, loader: loadFrontPage },
  { path: "trending", Component: TrendingPage, loader: loadTrendingPage },
  { path: "archive", loader: redirectToLatestMonth, element: null },
  { path: "archive/:month", Component: ArchivePage, loader: loadArchivePage },
  { path: "search", Component: SearchPage, loader: loadSearchPage },
  { path: "tags/:name", Component: TagPage, loader: loadTagPage },
  { path: "articles/:slug", Component: ArticlePage, loader: loadArticlePage },
  { path: "sign-in", Component: SignInPage },
  { path: "sign-up", Component: SignUpPage },
  {
    Component: RequireSession,
    children: [
      { path: "feed", Component: FeedPage, loader: loadFeedPage },
      { path: "write", Component: NewArticlePage },
      { path: "articles/:slug/edit", Component: EditArticlePage, loader: loadEditArticlePage },
    ],
  },
  { path: "*", Component: NotFoundPage },
];

const router = createBrowserRouter([
  {
    Component: Layout,
    ErrorBoundary: ErrorPage,
    // The inner boundary keeps the header on screen when only a page has failed.
    children: [
      {
        ErrorBoundary: ErrorPage,
        hydrateFallbackElement: <p className="notice">Loading…</p>,
        children: pages,
      },
    ],
  },
]);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <RelayEnvironmentProvider environment={environment}>
      <RouterProvider router={router} />
    </RelayEnvironmentProvider>
  </StrictMode>,
);
