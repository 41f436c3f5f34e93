/** Only for `bodyHtml` and `preview`, which the server has sanitised. Never pass it a `body`. */
export function Prose({ html }: { html: string }) {
  return <div className="prose" dangerouslySetInnerHTML={{ __html: html }} />;
}
