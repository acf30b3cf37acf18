import { setTimeout } from "node:timers/promises";

const PAUSE_MS = 3000;

/** Stands in for cron, which never fires locally: sweeps now, and again a pause after each ends. Returns its stop. */
export function keepSweeping(sweep: () => Promise<void>, output: NodeJS.WritableStream = process.stdout) {
  const stopper = new AbortController();
  const { signal } = stopper;

  async function run() {
    let lastFailure: string | undefined;
    while (!signal.aborted) {
      const failure = await sweep().then(
        () => undefined,
        (error: Error) => error.message,
      );
      if (failure && failure !== lastFailure && !signal.aborted) output.write(`${failure}\n`);
      lastFailure = failure;
      await setTimeout(PAUSE_MS, undefined, { signal }).catch(() => {});
    }
  }

  void run();
  return () => stopper.abort();
}
