// Unlike `crypto.randomUUID`, this also works on a page that is served without HTTPS.
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
