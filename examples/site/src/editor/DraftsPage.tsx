import { graphql } from "react-relay";
import { Link } from "react-router";
import { loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { pageArguments, PageNumbers } from "../lists/PageNumbers";
import { useViewer } from "../session/viewer";
import { Moment } from "../shell/Day";
import { Heading } from "../shell/Heading";
import type { DraftsPageQuery } from "./__generated__/DraftsPageQuery.graphql";

// It is live, so an article leaves it when its time comes.
export const load = (visit: Visit) =>
  loadPage<DraftsPageQuery>(
    visit,
    graphql`
      query DraftsPageQuery($first: Int!, $skip: Int!) @live {
        viewer {
          drafts(first: $first, skip: $skip) {
            totalCount
            nodes {
              id
              path
              kind
              title
              excerpt
              publishedAt
              updatedAt
            }
          }
        }
        pages(first: 100) {
          nodes {
            path
            title
          }
        }
      }
    `,
    pageArguments(visit),
  );

export default function DraftsPage() {
  const [{ viewer, pages }, { skip }] = usePageQuery<DraftsPageQuery>();
  const isEditor = useViewer()?.isEditor;
  const { nodes = [], totalCount = 0 } = viewer?.drafts ?? {};
  return (
    <>
      <Heading>Drafts</Heading>
      <div className="row">
        <Link to="/write" className="button">
          New article
        </Link>
        {isEditor && (
          <Link to="/write/page" className="button">
            New standing page
          </Link>
        )}
      </div>
      {totalCount === 0 && (
        <p className="notice">What you save as a draft or schedule will be here.</p>
      )}
      {nodes.map(({ id, path, kind, title, excerpt, publishedAt, updatedAt }) => (
        <article key={id} className="card story">
          <h2 dir="auto">
            <Link to={path}>{title}</Link>
          </h2>
          <p dir="auto">{excerpt}</p>
          <div className="row muted">
            {kind === "PAGE" && <span className="badge">Page</span>}
            <span>
              {publishedAt ? "Scheduled for" : "Edited"} <Moment of={publishedAt ?? updatedAt} />
            </span>
            <Link className="link" to={`/edit/${encodeURIComponent(id)}`}>
              Edit
            </Link>
          </div>
        </article>
      ))}
      <PageNumbers skip={skip} totalCount={totalCount} />
      {isEditor && pages.nodes.length > 0 && (
        <section className="stack">
          <h2>Standing pages</h2>
          <ul>
            {pages.nodes.map(({ path, title }) => (
              <li key={path}>
                <Link to={path} dir="auto">
                  {title}
                </Link>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}
