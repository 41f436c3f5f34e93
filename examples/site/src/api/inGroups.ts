const MOST_IDS = 100;

/** Splits ids into groups that `nodes` takes. */
export const inGroups = (ids: string[]): string[][] =>
  Array.from({ length: Math.ceil(ids.length / MOST_IDS) }, (_, group) =>
    ids.slice(group * MOST_IDS, (group + 1) * MOST_IDS),
  );
