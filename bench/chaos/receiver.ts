import type { ServerResponse } from "node:http";

/** Gives the status to answer with, or nothing if it deals with the response itself. */
export type Behaviour = (response: ServerResponse) => number | undefined;

const FAULTS: [share: number, fault: Behaviour][] = [
  [0.04, () => 500],
  [0.02, (response) => void response.destroy()],
  [0.005, (response) => void response.writeHead(429, { "retry-after": "1" }).end()],
  [0.002, () => undefined],
];

/** Fails about one request in fifteen: a 500, a dropped connection, a 429, or no answer at all. */
export const flaky: Behaviour = (response) => {
  let draw = Math.random();
  for (const [share, fault] of FAULTS) {
    draw -= share;
    if (draw < 0) return fault(response);
  }
  return 200;
};
