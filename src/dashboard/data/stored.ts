import { useSyncExternalStore } from "react";

/** A value that components can follow. */
export function followed(initial: string | null) {
  let value = initial;
  const listeners = new Set<() => void>();
  function subscribe(listener: () => void) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }
  return {
    get: () => value,
    set(next: string | null) {
      value = next;
      for (const listener of listeners) listener();
    },
    useValue: () => useSyncExternalStore(subscribe, () => value),
  };
}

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

  const current = followed(withStorage((storage) => storage.getItem(key)));
  // Signing out in one tab signs out all.
  if (area === "localStorage") addEventListener("storage", (event) => event.key === key && current.set(event.newValue));

  return {
    ...current,
    set(next: string | null) {
      withStorage((storage) => (next === null ? storage.removeItem(key) : storage.setItem(key, next)));
      current.set(next);
    },
  };
}
