import { graphql } from "react-relay";
import { loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { pageArguments, PageNumbers } from "../lists/PageNumbers";
import { Heading } from "../shell/Heading";
import type { LogPageQuery } from "./__generated__/LogPageQuery.graphql";
import { LogEntry } from "./LogEntry";
import { ModerationTabs } from "./ModerationTabs";

export const load = (visit: Visit) =>
  loadPage<LogPageQuery>(
    visit,
    graphql`
      query LogPageQuery($first: Int!, $skip: Int!) @live {
        moderationLog(first: $first, skip: $skip) {
          totalCount
          nodes {
            id
            ...LogEntry_entry
          }
        }
      }
    `,
    pageArguments(visit),
  );

export default function LogPage() {
  const [{ moderationLog: log }, { skip }] = usePageQuery<LogPageQuery>();
  return (
    <>
      <Heading>Moderation log</Heading>
      <ModerationTabs />
      {log?.totalCount === 0 && <p className="notice">No moderator has had to act yet.</p>}
      {log?.nodes.map((entry) => (
        <LogEntry key={entry.id} entry={entry} />
      ))}
      <PageNumbers skip={skip} totalCount={log?.totalCount ?? 0} />
    </>
  );
}
