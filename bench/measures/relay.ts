import { createHmac, randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { mapValues, medians, percentile, post, timed } from "../load.ts";
import { atLeast, fixed, untargeted, whole } from "../table.ts";
import { SECRET } from "../yardsticks/secret.ts";
import { rate } from "./throughput.ts";

const MESSAGES = 1500;
const sign = (body) => `sha256=${createHmac("sha256", SECRET).update(body).digest("hex")}`;

/** A GitHub source whose endpoint is at `url`. Gives the function that sends it a signed body. */
async function githubSource(product, url) {
  const project = await product.project([]);
  const source = await product.api("POST", `/v1/projects/${project.id}/sources`, {
    provider: "github",
    secret: SECRET,
  });
  await project.addEndpoints([url], { sources: [source.id] });
  const address = new URL(source.url, product.url).href;
  const send = ({ name, body, signature }) =>
    post(address, body, {
      "content-type": "application/json",
      "x-github-event": name,
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": signature,
    });
  return { send, remove: () => product.api("DELETE", `/v1/endpoints/${project.endpoints[0].id}`) };
}

export async function* relay({ product, receiver }) {
  const events = createRequire(import.meta.url)("@octokit/webhooks-examples").flatMap(({ name, examples }) =>
    examples.map((example) => {
      const body = JSON.stringify(example);
      const published = Buffer.from(`{"type":"${name}","payload":${body}}`);
      return { name, body: Buffer.from(body), signature: sign(body), published };
    }),
  );
  const [url] = receiver.urls("fast", 1);
  const [source, project] = [await githubSource(product, url), await product.project([url])];
  const senders = { relayed: source.send, published: ({ published }) => project.send(published) };
  const rates = await medians(
    mapValues(senders, (send) => () => rate(receiver, MESSAGES, MESSAGES, (n) => send(events[n % events.length]))),
  );
  yield atLeast(
    "GitHub payloads a second: relayed / published",
    `${whole(rates.relayed)} / ${whole(rates.published)}`,
    rates.relayed / rates.published,
    0.8,
    "%",
  );
}

export async function* acknowledgement({ product, receiver }) {
  for (const [label, bytes, count] of [
    ["1 KB", 1000, 200],
    ["27 KB", 27_000, 200],
    ["10 MiB", 10 * 2 ** 20, 10],
  ]) {
    const body = Buffer.from(JSON.stringify({ action: "opened", text: "x".repeat(bytes) }));
    const event = { name: "issues", body, signature: sign(body) };
    const seen = [];
    for (const kind of ["fast", "hang"]) {
      const source = await githubSource(product, receiver.urls(kind, 1)[0]);
      const times = [];
      const sendAll = async () => {
        while (times.length < count) times.push(await timed(() => source.send(event)));
      };
      await (kind === "fast" ? receiver.time(count, sendAll) : sendAll());
      seen.push(`${fixed(percentile(times, 0.5))} / ${fixed(percentile(times, 0.99))} ms`);
      await source.remove();
      receiver.dropHanging();
    }
    yield untargeted(
      `Relay's acknowledgement of ${label}, p50 / p99`,
      `${seen[0]}; with the receiver hanging, ${seen[1]}`,
    );
  }
}
