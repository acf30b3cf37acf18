export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Time in Unix milliseconds. It is passed in everywhere, so that tests and the simulation can supply their own. */
export interface Clock {
  now(): number;
  /** Calls back once after `ms`, unless the returned function is called first. */
  after(ms: number, callback: () => void): () => void;
}

export const pause = (clock: Clock, ms: number): Promise<void> => new Promise((resolve) => clock.after(ms, resolve));

export const TIMED_OUT = Symbol("timed out");

/** Stops waiting after `ms`. The work itself carries on. */
export function within<T>(clock: Clock, ms: number, work: Promise<T>): Promise<T | typeof TIMED_OUT> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => resolve(TIMED_OUT));
    work.then(resolve, reject).finally(cancel);
  });
}

/** Like `within`, but it throws when the time is up. */
export async function withDeadline<T>(clock: Clock, ms: number, who: string, work: Promise<T>): Promise<T> {
  const result = await within(clock, ms, work);
  if (result === TIMED_OUT) throw new Error(`${who} did not answer within ${ms / SECOND} s.`);
  return result;
}

export const toRfc3339 = (time: number): string => new Date(time).toISOString();
export const toRfc3339OrNull = (time: number | null | undefined): string | null =>
  time == null ? null : toRfc3339(time);
export const toUnixSeconds = (time: number): number => Math.floor(time / SECOND);
export const toMonth = (time: number): string => toRfc3339(time).slice(0, 7);
/** Whole hours since 1970, by which stats are kept. */
export const hourOf = (time: number): number => Math.floor(time / HOUR);
