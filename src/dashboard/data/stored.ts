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

  return {
    get: () => value,
    set(next: string | null) {
      value = next;
      withStorage((storage) => (next === null ? storage.removeItem(key) : storage.setItem(key, next)));
      for (const listener of listeners) listener();
    },
    useValue: () => useSyncExternalStore(subscribe, () => value),
  };
}
