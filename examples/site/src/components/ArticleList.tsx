import type { ArticleCard_article$key } from "./__generated__/ArticleCard_article.graphql";
import { ArticleCard } from "./ArticleCard";

type Edge = { node: ArticleCard_article$key & { id: string } };

export function ArticleList({ edges = [] }: { edges: readonly Edge[] | undefined }) {
  return edges.map(({ node }) => <ArticleCard key={node.id} article={node} />);
}
