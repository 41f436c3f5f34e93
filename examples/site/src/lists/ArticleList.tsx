import type { ReactNode } from "react";
import type { ArticleCard_article$key } from "./__generated__/ArticleCard_article.graphql";
import { ArticleCard } from "./ArticleCard";

interface Props {
  edges: readonly { node: ArticleCard_article$key & { id: string } }[] | undefined;
  /** What to say if there are none. */
  empty: ReactNode;
  /** Whether the first is drawn larger. */
  hasLead?: boolean;
  /** What follows the articles, if there are any. */
  children?: ReactNode;
}

export function ArticleList({ edges = [], empty, hasLead, children }: Props) {
  if (edges.length === 0) return <p className="notice">{empty}</p>;
  return (
    <>
      {edges.map(({ node }, index) => (
        <ArticleCard
          key={node.id}
          article={node}
          weight={hasLead && index === 0 ? "lead" : undefined}
        />
      ))}
      {children}
    </>
  );
}
