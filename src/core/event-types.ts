/* How a pattern, in an endpoint's `event_types` or a search of the log, matches an event's type. */

/** `/` and `:` separate as `.` does. */
export const withDots = (type: string): string => type.replace(/[/:]/g, ".");

/**
 * Every pattern that takes the type, written with dots. `invoice.*` takes any depth below `invoice`. A provider may
 * or may not add an action to its event's name, so `push` and `push.*` each take a relayed `push` and all below it.
 */
export function patternsFor(type: string, isRelayed: boolean): string[] {
  const parts = withDots(type).split(".");
  const names = parts.map((_, index) => parts.slice(0, index + 1).join("."));
  const exact = isRelayed ? names : names.slice(-1);
  const parents = isRelayed ? names : names.slice(0, -1);
  return ["*", ...exact, ...parents.map((name) => `${name}.*`)];
}
