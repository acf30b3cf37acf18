import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { Button } from "./button.tsx";

/** The place in a list, which returns to the first page when `filters` change. */
export function usePaging(filters: unknown = null) {
  const key = JSON.stringify(filters);
  const [state, setState] = useState({ key, cursors: [] as string[] });
  if (state.key !== key) setState({ key, cursors: [] });
  const cursors = state.key === key ? state.cursors : [];
  return { cursor: cursors.at(-1), cursors, go: (next: string[]) => setState({ key, cursors: next }) };
}

export type Paging = ReturnType<typeof usePaging>;

export function Pager({ paging, next }: { paging: Paging; next: string | null }) {
  const { cursors, go } = paging;
  if (!next && cursors.length === 0) return null;
  return (
    <div className="pager">
      <span className="muted">Page {cursors.length + 1}</span>
      <Button small icon={ChevronLeft} disabled={cursors.length === 0} onClick={() => go(cursors.slice(0, -1))}>
        Newer
      </Button>
      <Button small disabled={!next} onClick={() => next && go([...cursors, next])}>
        Older
        <ChevronRight />
      </Button>
    </div>
  );
}
