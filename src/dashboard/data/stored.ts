import { useSyncExternalStore } from "react";

/** A value that outlives a reload, and that components can follow. */
export function stored(area: "localStorage" | "sessionStorage", key: string) {
  // A browser may deny storage to an embedded page. The value then lasts as long as the page.
  function withStorage<Result>(action: (storage: Storage) => Result) {
    try {
      return action(window[area]);
    } catch {
      return null;
    }
  }

  let value = withStorage((storage) => storage.getItem(key));
  const listeners = new Set<() => void>();
  function subscribe(listener: () => void) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  function change(next: string | null) {
    value = next;
    for (const listener of listeners) listener();
  }
  // Signing out in one tab signs out all. Frames of one tab share a session store, but may be different portals.
  if (area === "localStorage") addEventListener("storage", (event) => event.key === key && change(event.newValue));

  return {
    get: () => value,
    set(next: string | null) {
      withStorage((storage) => (next === null ? storage.removeItem(key) : storage.setItem(key, next)));
      change(next);
    },
    useValue: () => useSyncExternalStore(subscribe, () => value),
  };
}
