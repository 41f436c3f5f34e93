import { newArticle, requestBody, type Operation } from "./operations.js";
import { seeded, weighted, zipf, type Random } from "./random.js";
import type { Request } from "./client.js";
import type { Community } from "./community.js";

const SEED = 1;
const FRONT_PAGES = 10;
const SENTENCE = "A pale ale keeps its aroma longest when it is stored cold, dark and upright. ";

function pages(community: Community, random: Random) {
  const draw = (name: Operation, variables: object[]) =>
    zipf(
      random,
      variables.map((each) => requestBody(name, each)),
    );
  const skips = Array.from({ length: FRONT_PAGES }, (_, i) => i * 20).filter(
    (skip) => skip < community.articles.length,
  );
  const kind = weighted(random, [
    [
      30,
      draw(
        "frontPage",
        skips.map((skip) => ({ skip })),
      ),
    ],
    [
      20,
      draw(
        "tag",
        community.tags.map((name) => ({ name })),
      ),
    ],
    [
      10,
      draw(
        "author",
        community.authors.map((handle) => ({ handle })),
      ),
    ],
    [
      40,
      draw(
        "article",
        community.articles.map((id) => ({ id })),
      ),
    ],
  ]);
  return () => kind()();
}

function social(community: Community, random: Random) {
  const page = pages(community, random);
  const feed = requestBody("feed");
  const article = zipf(random, community.articles);
  const tag = zipf(random, community.tags);
  const someone = () => Math.floor(random() * community.viewerCount);
  const write = (name: Operation, variables: object, viewer = someone()) => ({
    body: requestBody(name, variables),
    viewer,
    write: true,
  });

  // An unlike takes back an earlier like, since a random one would change nothing. The likes that
  // stay outstanding keep the two from being in flight together.
  const liked: [object, number][] = [];
  function likeOrUnlike() {
    const oldest = liked.length > 20 && liked.shift();
    if (oldest) return write("unlike", ...oldest);
    const like: [object, number] = [{ id: article() }, someone()];
    liked.push(like);
    return write("like", ...like);
  }

  const kind = weighted<() => Request>(random, [
    [75, () => ({ body: page(), viewer: someone() })],
    [20, () => ({ body: feed, viewer: someone() })],
    [3.5, likeOrUnlike],
    [1.25, () => write("comment", { input: { articleId: article(), body: SENTENCE.repeat(3) } })],
    [
      0.25,
      () => write("publish", newArticle("How to store a pale ale", SENTENCE.repeat(8), [tag()])),
    ],
  ]);
  return () => kind()();
}

function front() {
  const body = requestBody("front");
  return () => ({ body });
}

function browse(community: Community, random: Random) {
  const page = pages(community, random);
  return () => ({ body: page() });
}

/** The same reads, each by one of the viewers. */
const signedIn = (reads: typeof browse) => (community: Community, random: Random) => {
  const next = reads(community, random);
  return () => ({ ...next(), viewer: Math.floor(random() * community.viewerCount) });
};

export const WORKLOADS = {
  front: { writes: false, generator: front },
  browse: { writes: false, generator: browse },
  social: { writes: true, generator: social },
  "front-signed-in": { writes: false, generator: signedIn(front) },
  "browse-signed-in": { writes: false, generator: signedIn(browse) },
};

export type Workload = keyof typeof WORKLOADS;

export const USUAL_WORKLOADS: Workload[] = ["front", "browse", "social"];

/** The first `count` requests of a workload, the same on every call. */
export function* requests(
  workload: Workload,
  community: Community,
  count: number,
): Generator<Request> {
  const next = WORKLOADS[workload].generator(community, seeded(SEED));
  for (let i = 0; i < count; i++) yield next();
}
