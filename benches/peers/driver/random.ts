export type Random = () => number;

/** Mulberry32, because Math.random takes no seed. */
export function seeded(seed: number): Random {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), seed | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Returns a function that draws from `[weight, item]` pairs. */
export function weighted<T>(random: Random, choices: [number, T][]) {
  let total = 0;
  const bounds = choices.map(([weight]) => (total += weight));
  return () => {
    const target = random() * total;
    let low = 0;
    for (let high = bounds.length - 1; low < high;) {
      const middle = (low + high) >> 1;
      if (bounds[middle] > target) high = middle;
      else low = middle + 1;
    }
    return choices[low][1];
  };
}

export const zipf = <T>(random: Random, items: T[]) =>
  weighted(
    random,
    items.map((item, rank) => [1 / (rank + 1), item]),
  );
