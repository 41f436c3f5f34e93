/** How long, in milliseconds, a test waits for anything before it fails. */
export const PATIENCE = 15_000;
