import { graphql } from "react-relay";
import { Link, type LoaderFunctionArgs } from "react-router";
import { loadPageQuery, searchParameter, usePageQuery } from "../api/pageQuery";
import { ArticleList } from "../components/ArticleList";
import { Heading } from "../components/Heading";
import type { TrendingPageQuery } from "./__generated__/TrendingPageQuery.graphql";

const PERIODS = [
  { period: "DAY", label: "Today" },
  { period: "WEEK", label: "This week" },
  { period: "MONTH", label: "This month" },
  { period: "YEAR", label: "This year" },
  { period: "ALL_TIME", label: "All time" },
] as const;

export function loadTrendingPage({ request }: LoaderFunctionArgs) {
  const chosen = PERIODS.find(({ period }) => period === searchParameter(request, "period"));
  return loadPageQuery<TrendingPageQuery>(
    graphql`
      query TrendingPageQuery($period: Period!) {
        trending(period: $period, first: 20) {
          edges {
            node {
              id
              ...ArticleCard_article
            }
          }
        }
      }
    `,
    { period: chosen?.period ?? "WEEK" },
  );
}

export function TrendingPage() {
  const [{ trending }, { period: current }] = usePageQuery<TrendingPageQuery>();

  return (
    <>
      <Heading>Trending</Heading>
      <nav aria-label="Periods" className="tabs">
        {PERIODS.map(({ period, label }) => (
          <Link key={period} to={`?period=${period}`} aria-current={period === current && "page"}>
            {label}
          </Link>
        ))}
      </nav>
      <ArticleList edges={trending?.edges} />
      {trending?.edges.length === 0 && (
        <p className="notice">Nothing was published in this period.</p>
      )}
    </>
  );
}
