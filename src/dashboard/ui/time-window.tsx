import { useMemo } from "react";
import { Options } from "./field.tsx";
import { useFilters } from "./filters.tsx";

export const RECENT: [hours: string, text: string][] = [
  ["1", "Last hour"],
  ["24", "Last 24 hours"],
  ["168", "Last 7 days"],
];

export const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000).toISOString();

/** A `datetime-local` control speaks the browser's zone, and the API UTC. */
export const fromLocal = (text: string) => (Number.isNaN(Date.parse(text)) ? undefined : new Date(text).toISOString());

function toLocal(time = "") {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** The `since` and `until` that the address asks for. */
export function useTimeWindow() {
  const filters = useFilters();
  const hours = RECENT.find(([each]) => each === filters.get("last"))?.[0];
  const recent = useMemo(() => hours && hoursAgo(Number(hours)), [hours]);
  return { since: recent ?? filters.get("since"), until: filters.get("until") };
}

export function TimeFilter() {
  const filters = useFilters();
  const choice = filters.get("last") ?? (filters.get("since") || filters.get("until") ? "between" : "");
  const choose = (value: string) =>
    filters.set({
      last: value === "between" ? undefined : value,
      since: value === "between" ? hoursAgo(24) : undefined,
      until: undefined,
    });
  return (
    <>
      <select aria-label="Time" value={choice} onChange={({ target }) => choose(target.value)}>
        <Options of={[["", "Any time"], ...RECENT, ["between", "Between…"]]} />
      </select>
      {choice === "between" &&
        ["since", "until"].map((name) => (
          <input
            key={name}
            type="datetime-local"
            aria-label={name === "since" ? "From" : "Until"}
            defaultValue={toLocal(filters.get(name))}
            onChange={({ target }) => filters.set({ [name]: fromLocal(target.value) })}
          />
        ))}
    </>
  );
}
