import { number } from "../ui/format.ts";

const MOST_ROWS = 6;

/** How often each name occurs, commonest first. */
export function Shares({ names, isBad }: { names: string[]; isBad?(name: string): boolean }) {
  if (names.length === 0) return <p className="muted">Nothing yet.</p>;
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  const rows = [...counts].sort((a, b) => b[1] - a[1]);
  return (
    <ul className="shares">
      {rows.slice(0, MOST_ROWS).map(([name, count]) => (
        <li key={name}>
          <span
            className={isBad?.(name) ? "share bad" : "share"}
            style={{ width: `${(count / names.length) * 100}%` }}
          />
          <code className="clip">{name}</code>
          <span>{number(count)}</span>
        </li>
      ))}
      {rows.length > MOST_ROWS && <li className="muted">and {rows.length - MOST_ROWS} more</li>}
    </ul>
  );
}
