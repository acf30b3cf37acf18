export interface Request {
  headers: Record<string, string>;
  body: Buffer;
  timeoutMs: number;
}

export type Reply = { status: number; retry_after?: string; body: string } | { error: string };

type Frame = { id: string } & (
  | { kind: "request"; headers: Record<string, string>; timeout_ms: number }
  | { kind: "chunk"; data: string }
  | { kind: "end" }
);

/** Puts together the requests of one connection, whose frames interleave. Gives each when its last frame comes. */
export function requestReader() {
  const open = new Map<string, Omit<Request, "body"> & { parts: Buffer[] }>();
  return (text: string): { id: string; request: Request } | undefined => {
    const frame: Frame = JSON.parse(text);
    const { id } = frame;
    if (frame.kind === "request")
      open.set(id, { headers: { ...frame.headers }, timeoutMs: frame.timeout_ms, parts: [] });
    const begun = open.get(id);
    if (frame.kind === "chunk") begun?.parts.push(Buffer.from(frame.data, "base64"));
    if (frame.kind !== "end" || !begun) return undefined;
    open.delete(id);
    return { id, request: { headers: begun.headers, timeoutMs: begun.timeoutMs, body: Buffer.concat(begun.parts) } };
  };
}
