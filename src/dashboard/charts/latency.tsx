import type { Bucket } from "../data/types.ts";
import { milliseconds } from "../ui/format.ts";
import { total } from "./buckets.ts";
import { axisTop, Plot } from "./plot.tsx";

export function LatencyChart({ buckets }: { buckets: Bucket[] }) {
  const averages = buckets.map(({ latency }) => latency.average_ms);
  const top = axisTop(Math.max(10, ...averages.map(Number)));
  // The line breaks where nothing was sent. The step of no length makes a lone point visible.
  const line = averages.map((ms, index) => {
    if (ms === null) return "";
    return `${(averages[index - 1] ?? null) === null ? "M" : "L"}${index + 0.5} ${top - ms}h0`;
  });
  const slots = buckets.map(({ start, latency }) => ({
    start,
    mark: latency.average_ms !== null && (
      <span className="plot-point" style={{ bottom: `${(latency.average_ms / top) * 100}%` }} />
    ),
    tip: (
      <>
        <span className="legend">
          Average <b>{milliseconds(latency.average_ms)}</b>
        </span>
        <span className="legend">
          Slowest <b>{milliseconds(latency.slowest_ms)}</b>
        </span>
      </>
    ),
  }));
  const summary = `Average response time ${milliseconds(total(buckets).latency.average_ms)}`;
  return (
    <Plot summary={summary} slots={slots} top={top} formatValue={milliseconds}>
      <svg className="plot-line" viewBox={`0 0 ${buckets.length} ${top}`} preserveAspectRatio="none" aria-hidden="true">
        <path d={line.join("")} />
      </svg>
    </Plot>
  );
}
