import type { ComponentType } from "react";
import type { LoaderFunctionArgs, RouteObject } from "react-router";
import type { Api } from "./api/Api";
import { visitOf, type Visit } from "./api/pageQuery";
import { noteClosedTabs } from "./drafts/storage";
import * as frontPage from "./lists/FrontPage";
import { RequireSession } from "./session/RequireSession";
import { ErrorPage } from "./shell/ErrorPages";
import * as layout from "./shell/Layout";

/** What a page's file exports. */
interface Page {
  default: ComponentType;
  load?: (visit: Visit) => unknown;
}

/** The server needs to know these too, for their statuses: see `community/src/website/addresses.rs`. */
export function routes(api: Api): RouteObject[] {
  const route = ({ default: Component, load }: Page) => ({
    Component,
    async loader(args: LoaderFunctionArgs) {
      const [data] = await Promise.all([load?.(visitOf(api, args)), noteClosedTabs()]);
      return data ?? null;
    },
  });
  /** A page whose code is fetched when it is first visited. */
  const page = (path: string, fetchCode: () => Promise<Page>): RouteObject => ({
    path,
    lazy: () => fetchCode().then(route),
  });

  const forEveryone = [
    { index: true, ...route(frontPage) },
    page("trending", () => import("./lists/TrendingPage")),
    page("archive/:month?", () => import("./lists/ArchivePage")),
    page("tags/:name", () => import("./lists/TagPage")),
    page("search", () => import("./search/SearchPage")),
    // A chosen slug may have slashes.
    page("articles/*", () => import("./article/ArticlePage")),
    page("people/:handle", () => import("./people/ProfilePage")),
    page("sign-in", () => import("./session/SignInPage")),
    page("sign-up", () => import("./session/SignUpPage")),
    page("signed-in", () => import("./session/ProviderReturnPage")),
    page("forgot-password", () => import("./session/ForgotPasswordPage")),
    page("reset-password", () => import("./session/ResetPasswordPage")),
    page("confirm-email", () => import("./settings/ConfirmEmailPage")),
    // A standing page.
    page("*", () => import("./article/ArticlePage")),
  ];
  const forMembers = [
    page("feed", () => import("./lists/FeedPage")),
    page("write", () => import("./editor/NewArticlePage")),
    page("write/page", () => import("./editor/NewArticlePage")),
    page("drafts", () => import("./editor/DraftsPage")),
    page("bookmarks", () => import("./lists/BookmarksPage")),
    page("edit/:id", () => import("./editor/EditArticlePage")),
    page("notifications", () => import("./people/NotificationsPage")),
    page("settings", () => import("./settings/SettingsPage")),
    page("settings/site", () => import("./settings/SitePage")),
    page("moderation/resolved", () => import("./moderation/ResolvedPage")),
    page("moderation", () => import("./moderation/QueuePage")),
    page("moderation/log", () => import("./moderation/LogPage")),
    page("moderation/subjects/:id", () => import("./moderation/SubjectPage")),
  ];

  return [
    {
      ...route(layout),
      // Its query is live, so it never has to be asked again.
      shouldRevalidate: () => false,
      HydrateFallback: layout.LoadingLayout,
      ErrorBoundary: layout.FailedLayout,
      children: [
        { ErrorBoundary: ErrorPage, children: forEveryone },
        {
          Component: RequireSession,
          children: [{ ErrorBoundary: ErrorPage, children: forMembers }],
        },
      ],
    },
  ];
}
