import type { ReactNode } from "react";

export type Tone = "good" | "bad" | "warn" | "info" | "plain";

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

/** Names such as event types, cut short after `most`. */
export function Tags({ names, most = names.length }: { names: string[]; most?: number }) {
  return (
    <span className="tags">
      {names.slice(0, most).map((name) => (
        <code key={name} className="tag">
          {name}
        </code>
      ))}
      {names.length > most && <span className="muted">+{names.length - most}</span>}
    </span>
  );
}
