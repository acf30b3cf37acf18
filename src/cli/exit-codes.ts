import { ApiError, ArgumentError, ConnectionError, isTransient } from "../client/errors.ts";
import { Failure } from "./failure.ts";

export const EXIT = { failed: 1, usage: 2, denied: 3, notFound: 4, unavailable: 5 } as const;

export const EXIT_CODES_HELP =
  "Exit codes: 0 done, 1 failed or refused, 2 wrong usage, 3 token not accepted, 4 not found, 5 Hookline unavailable";

export const usageError = (message: string) => new Failure(message, EXIT.usage);

/** Undefined for an error that is a bug of ours, which should show its stack. */
export function exitCodeOf(error: unknown): number | undefined {
  if (error instanceof Failure) return error.exitCode;
  if (error instanceof ArgumentError) return EXIT.usage;
  if (error instanceof ConnectionError || isTransient(error)) return EXIT.unavailable;
  if (!(error instanceof ApiError)) return undefined;
  if (error.status === 401 || error.status === 403) return EXIT.denied;
  return error.status === 404 ? EXIT.notFound : EXIT.failed;
}
