import { graphql } from "react-relay";
import { loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { pageArguments, PageNumbers } from "../lists/PageNumbers";
import { Heading } from "../shell/Heading";
import type { ResolvedPageQuery } from "./__generated__/ResolvedPageQuery.graphql";
import { ModerationTabs } from "./ModerationTabs";
import { ReportCard } from "./ReportCard";

export const load = (visit: Visit) =>
  loadPage<ResolvedPageQuery>(
    visit,
    graphql`
      query ResolvedPageQuery($first: Int!, $skip: Int!) {
        resolvedReports(first: $first, skip: $skip) {
          totalCount
          nodes {
            id
            ...ReportCard_report
          }
        }
      }
    `,
    pageArguments(visit),
  );

export default function ResolvedPage() {
  const [{ resolvedReports: reports }, { skip }] = usePageQuery<ResolvedPageQuery>();
  return (
    <>
      <Heading>Resolved reports</Heading>
      <ModerationTabs />
      {reports?.totalCount === 0 && <p className="notice">No report has been resolved yet.</p>}
      {reports?.nodes.map((report) => (
        <ReportCard key={report.id} report={report} isResolved />
      ))}
      <PageNumbers skip={skip} totalCount={reports?.totalCount ?? 0} />
    </>
  );
}
