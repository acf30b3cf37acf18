import type { Bucket } from "../data/types.ts";

export function total(buckets: Bucket[]): Bucket {
  const sum = (of: (bucket: Bucket) => number) => buckets.reduce((all, bucket) => all + of(bucket), 0);
  const attempts = sum(attemptsIn);
  const spent = sum((bucket) => attemptsIn(bucket) * (bucket.latency.average_ms ?? 0));
  return {
    start: buckets[0]?.start ?? "",
    succeeded: sum((bucket) => bucket.succeeded),
    failed: sum((bucket) => bucket.failed),
    latency: {
      average_ms: attempts > 0 ? spent / attempts : null,
      slowest_ms: attempts > 0 ? Math.max(...buckets.map((bucket) => bucket.latency.slowest_ms ?? 0)) : null,
    },
  };
}

export const attemptsIn = ({ succeeded, failed }: Bucket) => succeeded + failed;

/** Joins hours until there are few enough to draw: six to a bar for a week, a day to a bar for a month. */
export function coarsen(hours: Bucket[]): Bucket[] {
  const size = [1, 6].find((each) => hours.length / each <= 30) ?? 24;
  return Array.from({ length: Math.ceil(hours.length / size) }, (_, index) =>
    total(hours.slice(index * size, (index + 1) * size)),
  );
}
