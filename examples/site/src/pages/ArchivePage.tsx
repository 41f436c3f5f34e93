import { fetchQuery, graphql } from "react-relay";
import { NavLink, redirect, type LoaderFunctionArgs } from "react-router";
import { environment } from "../api/environment";
import { loadPageQuery, searchParameter, usePageQuery } from "../api/pageQuery";
import { ArticleList } from "../components/ArticleList";
import { Heading } from "../components/Heading";
import { PageNumbers } from "../components/PageNumbers";
import { formatMonth } from "../format";
import type { ArchivePageMonthsQuery } from "./__generated__/ArchivePageMonthsQuery.graphql";
import type { ArchivePageQuery } from "./__generated__/ArchivePageQuery.graphql";

const PAGE_SIZE = 10;

export async function redirectToLatestMonth() {
  const data = await fetchQuery<ArchivePageMonthsQuery>(
    environment,
    graphql`
      query ArchivePageMonthsQuery {
        archiveMonths {
          month
        }
      }
    `,
    {},
  ).toPromise();
  const thisMonth = new Date().toISOString().slice(0, "YYYY-MM".length);
  return redirect(`/archive/${data?.archiveMonths[0]?.month ?? thisMonth}`);
}

export function loadArchivePage({ params, request }: LoaderFunctionArgs) {
  const page = Math.max(1, Number.parseInt(searchParameter(request, "page")) || 1);
  return loadPageQuery<ArchivePageQuery>(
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
    { month: params.month ?? "", first: PAGE_SIZE, skip: (page - 1) * PAGE_SIZE },
  );
}

export function ArchivePage() {
  const [{ archive, archiveMonths }, { month: current, skip }] = usePageQuery<ArchivePageQuery>();

  return (
    <div className="columns">
      <section>
        <Heading>{formatMonth(current)}</Heading>
        <ArticleList edges={archive.edges} />
        <PageNumbers
          current={skip / PAGE_SIZE + 1}
          last={Math.ceil(archive.totalCount / PAGE_SIZE)}
        />
      </section>
      <aside>
        <h3>Months</h3>
        <nav aria-label="Months" className="months">
          {archiveMonths.map(({ month, articleCount }) => (
            <NavLink key={month} to={`/archive/${month}`}>
              {formatMonth(month)} <span className="muted">{articleCount}</span>
            </NavLink>
          ))}
        </nav>
      </aside>
    </div>
  );
}
