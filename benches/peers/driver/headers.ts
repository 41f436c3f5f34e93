/** What requests carry besides their type, their length and any token. */
export const HEADERS = {
  // Those of Chrome, as Apollo Client calls `fetch` from a page of the same origin.
  browser: {
    Connection: "keep-alive",
    "sec-ch-ua-platform": '"Linux"',
    "User-Agent":
      "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36",
    Accept: "application/graphql-response+json,application/json;q=0.9",
    "sec-ch-ua": '"Google Chrome";v="141", "Not?A_Brand";v="8", "Chromium";v="141"',
    "sec-ch-ua-mobile": "?0",
    Origin: "https://site.example",
    "Sec-Fetch-Site": "same-origin",
    "Sec-Fetch-Mode": "cors",
    "Sec-Fetch-Dest": "empty",
    Referer: "https://site.example/",
    "Accept-Encoding": "gzip, deflate, br, zstd",
    "Accept-Language": "en-US,en;q=0.9",
  },
  // Those of a server that renders pages, or of a browser that has no Zstandard.
  gzip: { "Accept-Encoding": "gzip, deflate" },
  bare: {},
} satisfies Record<string, Record<string, string>>;

export type HeaderSet = keyof typeof HEADERS;

/** The sets that are timed unless others are asked for. */
export const USUAL_HEADERS: HeaderSet[] = ["browser", "bare"];
