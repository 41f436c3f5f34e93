// News of something that has started the page afresh, such as a new password.

const watchers = new Set<() => void>();
let news: string | undefined;

export const currentNews = () => news;

export function tell(sentence: string | undefined) {
  news = sentence;
  for (const watcher of watchers) watcher();
}

export function watchNews(watcher: () => void) {
  watchers.add(watcher);
  return () => void watchers.delete(watcher);
}

// An old success must not stand beside a new failure.
addEventListener("submit", () => tell(undefined), { capture: true });
