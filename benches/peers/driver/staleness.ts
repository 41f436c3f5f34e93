import { newArticle, requestBody, type Operation } from "./operations.js";
import type { Ask } from "./client.js";
import type { Community } from "./community.js";

const ROUNDS = 20;
const WARMING_READS = 4;

export type Staleness = Awaited<ReturnType<typeof probeStaleness>>;

interface Article {
  id: string;
  title: string;
  likeCount: number;
}

/** Counts, for each kind of write, how often the next anonymous read of the front page lacks it. */
export async function probeStaleness(ask: Ask, { newest: { id, author } }: Community) {
  const frontPage = async () =>
    (
      await ask<{ articles: { edges: { node: Article }[] } }>({ body: requestBody("front") })
    ).articles.edges.map((edge) => edge.node);
  const write = async (name: Operation, variables: object, viewer: number) =>
    Object.values(
      await ask<Record<string, { article: Article }>>({
        body: requestBody(name, variables),
        viewer,
      }),
    )[0].article;
  const fan = author === 0 ? 1 : 0;
  const { likeCount } = await write("unlike", { id }, fan);

  // Each returns a test for the article that shows its write. Publishing comes last, because it
  // pushes the article that the others change off the page.
  const probes: Record<string, (round: number) => Promise<(article: Article) => boolean>> = {
    async edit(round) {
      const title = `Edit ${round}`;
      await write("edit", { input: { id, title } }, author);
      return (article) => article.id === id && article.title === title;
    },
    async like(round) {
      const liking = round % 2 === 0;
      await write(liking ? "like" : "unlike", { id }, fan);
      return (article) => article.id === id && article.likeCount === likeCount + Number(liking);
    },
    async publish(round) {
      const created = await write("publish", newArticle(`News ${round}`, "Just in.", []), author);
      return (article) => article.id === created.id;
    },
  };

  const byWrite: Record<string, number> = {};
  for (const [kind, probe] of Object.entries(probes)) {
    byWrite[kind] = 0;
    for (let round = 0; round < ROUNDS; round++) {
      for (let i = 0; i < WARMING_READS; i++) await frontPage();
      const showsWrite = await probe(round);
      if (!(await frontPage()).some(showsWrite)) byWrite[kind]++;
    }
  }
  const counts = Object.values(byWrite);
  return { stale: counts.reduce((a, b) => a + b), reads: counts.length * ROUNDS, byWrite };
}
