import pg from "pg";

/** An application that writes straight to PostgreSQL, once for each call of `write`. */
export function createPacedWriter(connectionString: string, next: () => pg.QueryConfig) {
  const pool = new pg.Pool({ connectionString, max: 8 });
  const counts = { asked: 0, committed: 0 };
  const writes: Promise<unknown>[] = [];
  return {
    write() {
      counts.asked++;
      writes.push(pool.query(next()).then(() => counts.committed++));
    },

    /** Fails if the writes have not kept up with the reads, which would flatter a cache. */
    async finish() {
      const { asked, committed } = counts;
      await Promise.all(writes);
      await pool.end();
      if (committed === 0 || committed < 0.95 * asked)
        throw new Error(`only ${committed} of ${asked} writes kept up`);
    },
  };
}
