import { graphql } from "react-relay";
import { loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { LiveList } from "../forms/LiveList";
import { pageArguments, PageNumbers } from "../lists/PageNumbers";
import { Heading } from "../shell/Heading";
import type { QueuePageQuery } from "./__generated__/QueuePageQuery.graphql";
import { ModerationTabs } from "./ModerationTabs";
import { ReportCard } from "./ReportCard";

// It is live, so moderators who work side by side see what the others have dealt with.
export const load = (visit: Visit) =>
  loadPage<QueuePageQuery>(
    visit,
    graphql`
      query QueuePageQuery($first: Int!, $skip: Int!) @live {
        reports(first: $first, skip: $skip) {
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

export default function QueuePage() {
  const [{ reports }, { skip }] = usePageQuery<QueuePageQuery>();
  return (
    <>
      <Heading>Reports</Heading>
      <ModerationTabs />
      {reports?.totalCount === 0 && <p className="notice">No report is waiting.</p>}
      <LiveList rows={reports?.nodes.map(({ id }) => id).join()}>
        {reports?.nodes.map((report) => (
          <ReportCard key={report.id} report={report} />
        ))}
      </LiveList>
      <PageNumbers skip={skip} totalCount={reports?.totalCount ?? 0} />
    </>
  );
}
