import { describeFault, stackOf } from "../core/errors.ts";

type Fields = Record<string, string | number | boolean | null | undefined>;

/** Writes one structured line to the console. Fields hold ids and outcomes, never a secret, a URL or a body. */
export type Logger = (event: string, fields: Fields) => void;

/** Notes a failure of Hookline's own, as against a receiver's or a caller's. */
export type ReportFault = (during: string, error: unknown, about?: Fields) => void;

export const faultReporter =
  (logger: Logger): ReportFault =>
  (during, error, about) =>
    logger("fault", { during, ...about, error: describeFault(error), stack: stackOf(error) });
