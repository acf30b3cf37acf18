import { platform } from "../../src/platform.ts";
import { GroupCommit } from "../../src/services/group-commit.ts";

export { EndpointObject } from "../../src/index.ts";

const idleClock = { now: () => 0, after: () => () => {} };
let shared = null;

/** Runs the class often enough for V8 to optimise it, as sustained traffic does. */
async function heat() {
  const group = new GroupCommit(
    idleClock,
    async () => null,
    () => 0,
  );
  const submit = group.submit.bind(group);
  for (let round = 0; round < 100; round++) {
    await Promise.all(Array.from({ length: 2000 }, submit));
    await scheduler.wait(1);
  }
}

export default {
  async fetch(request, env) {
    if (request.url.endsWith("/heat")) return heat().then(() => new Response("hot"));
    shared ??= new GroupCommit(
      platform.clock,
      () => scheduler.wait(50),
      () => 0,
    );
    await shared.submit(null);
    // This throws unless the request has been resumed as itself.
    await env.DB.prepare("select 1").all();
    return new Response("stored");
  },
  queue() {},
};
