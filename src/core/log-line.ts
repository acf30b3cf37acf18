/** Writes one structured line. Fields hold ids and outcomes, never a secret, a URL or a body. */
export type Log = (event: string, fields: Record<string, string | number | boolean | null | undefined>) => void;
