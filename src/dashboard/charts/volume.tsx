import type { Bucket } from "../data/types.ts";
import { number } from "../ui/format.ts";
import { attemptsIn, total } from "./buckets.ts";
import { axisTop, Plot } from "./plot.tsx";

const compact = new Intl.NumberFormat("en", { notation: "compact" });

function summarise(buckets: Bucket[]) {
  const { succeeded, failed } = total(buckets);
  return `${number(succeeded)} delivered and ${number(failed)} failed attempts`;
}

function Bar({ bucket, top }: { bucket: Bucket; top: number }) {
  if (attemptsIn(bucket) === 0) return <span className="bar idle" />;
  return (
    <span className="bar" style={{ height: `${(attemptsIn(bucket) / top) * 100}%` }}>
      {bucket.failed > 0 && <span className="fill-bad" style={{ flexGrow: bucket.failed }} />}
      {bucket.succeeded > 0 && <span className="fill-accent" style={{ flexGrow: bucket.succeeded }} />}
    </span>
  );
}

export function Legend({ bucket }: { bucket?: Bucket }) {
  return (
    <>
      <span className="legend">
        <i className="fill-accent" />
        Delivered {bucket && <b>{number(bucket.succeeded)}</b>}
      </span>
      <span className="legend">
        <i className="fill-bad" />
        Failed {bucket && <b>{number(bucket.failed)}</b>}
      </span>
    </>
  );
}

export function VolumeChart({ buckets }: { buckets: Bucket[] }) {
  const top = axisTop(Math.max(...buckets.map(attemptsIn)));
  const slots = buckets.map((bucket) => ({
    start: bucket.start,
    mark: <Bar bucket={bucket} top={top} />,
    tip: <Legend bucket={bucket} />,
  }));
  return <Plot summary={summarise(buckets)} slots={slots} top={top} formatValue={compact.format} />;
}

/** The same bars, small enough for a table's row. */
export function Sparkline({ buckets }: { buckets: Bucket[] }) {
  const top = Math.max(...buckets.map(attemptsIn));
  return (
    <span className="sparkline" role="img" aria-label={summarise(buckets)}>
      {buckets.map((bucket) => (
        <Bar key={bucket.start} bucket={bucket} top={top} />
      ))}
    </span>
  );
}
