import { graphql } from "react-relay";
import { NavLink } from "react-router";
import { forward, loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { formatMonth } from "../format";
import { Columns } from "../shell/Columns";
import { NoSuchPage } from "../shell/ErrorPages";
import { Heading } from "../shell/Heading";
import type { ArchivePageMonthsQuery } from "./__generated__/ArchivePageMonthsQuery.graphql";
import type { ArchivePageQuery } from "./__generated__/ArchivePageQuery.graphql";
import { ArticleList } from "./ArticleList";
import { pageArguments, PageNumbers } from "./PageNumbers";

const MONTH = /^[12]\d{3}-(0[1-9]|1[0-2])$/;

export async function load(visit: Visit) {
  const { month } = visit.params;
  if (!month) return forward(visit, `/archive/${await latestMonth(visit)}`);
  if (!MONTH.test(month)) throw new NoSuchPage();
  return loadPage<ArchivePageQuery>(
    visit,
    graphql`
      query ArchivePageQuery($month: Month!, $first: Int!, $skip: Int!) {
        archive(from: $month, first: $first, skip: $skip) {
          totalCount
          edges {
            node {
              id
              ...ArticleCard_article
            }
          }
        }
        archiveMonths {
          month
          articleCount
        }
      }
    `,
    { month, ...pageArguments(visit) },
  );
}

async function latestMonth({ api }: Visit) {
  const { archiveMonths } = await api.query<ArchivePageMonthsQuery>(
    graphql`
      query ArchivePageMonthsQuery {
        archiveMonths {
          month
        }
      }
    `,
    {},
  );
  return archiveMonths[0]?.month ?? new Date().toISOString().slice(0, "YYYY-MM".length);
}

export default function ArchivePage() {
  const [{ archive, archiveMonths }, { month, first, skip }] = usePageQuery<ArchivePageQuery>();
  const canonical = skip > 0 ? `/archive/${month}?page=${skip / first + 1}` : null;
  const months = (
    <nav aria-label="Months" className="months">
      {archiveMonths.map(({ month, articleCount }) => (
        <NavLink key={month} to={`/archive/${month}`}>
          {formatMonth(month)} <span className="muted">{articleCount}</span>
        </NavLink>
      ))}
    </nav>
  );

  return (
    <Columns
      heading={<Heading canonical={canonical}>{formatMonth(month)}</Heading>}
      sideLabel="Months"
      side={months}
    >
      <ArticleList
        edges={archive.edges}
        empty={archive.totalCount === 0 && "Nothing was published in this month. Choose another."}
      />
      <PageNumbers skip={skip} totalCount={archive.totalCount} />
    </Columns>
  );
}
