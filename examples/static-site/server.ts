/** Serves the built pages, redirects old slugs, and builds again on a webhook. */

import type { IncomingMessage, RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook, WebhookVerificationError } from "standardwebhooks";
import { Api } from "./api.ts";
import { Build } from "./build.ts";
import { pathOf } from "./pages.ts";

type Answer = [status: number, body?: string, headers?: Record<string, string>];

const LONGEST_WEBHOOK = 10_000;

export async function buildSite(endpoint: string, secret: string): Promise<RequestListener> {
  const [api, webhook] = [new Api(endpoint), new Webhook(secret)];
  const build = new Build(api);
  await build.update();

  async function rebuild(request: IncomingMessage): Promise<Answer> {
    if (!(Number(request.headers["content-length"]) <= LONGEST_WEBHOOK)) return [413];
    webhook.verify(await text(request), request.headers as Record<string, string>);
    // It answers only afterwards, so that Freshet sends the webhook again if the build fails.
    await build.update();
    return [204];
  }

  async function show({ url = "" }: IncomingMessage): Promise<Answer> {
    // Uploaded and imported images are on the API's server.
    if (url.startsWith("/media/")) return [302, "", { location: new URL(url, endpoint).href }];
    const slug = decodeURIComponent(url.replace(/\?.*/, "").slice(1));
    const page = build.pages.get(slug);
    if (page) return [200, page, { "content-type": "text/html; charset=utf-8" }];
    const current = await api.currentSlug(slug);
    if (current && current !== slug) return [301, "", { location: pathOf(current) }];
    return [404, "There is no such page."];
  }

  function explain(error: unknown): Answer {
    if (error instanceof WebhookVerificationError) return [401];
    if (error instanceof URIError) return [400];
    console.error(error);
    return [503, "Please try again shortly."];
  }

  return (request, response) => {
    const answer = request.method === "POST" ? rebuild(request) : show(request);
    void answer.catch(explain).then(([status, body, headers]) => {
      response.writeHead(status, headers).end(body);
    });
  };
}
