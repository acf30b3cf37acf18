// The two Workers that Hookline is measured against. Each takes its destinations as `to` parameters.
import { DurableObject } from "cloudflare:workers";
import { Hono } from "hono";
import { SECRET } from "./secret.ts";

const encoder = new TextEncoder();
let signingKey = null;

async function deliver({ id, body }, url) {
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  signingKey ??= await crypto.subtle.importKey("raw", encoder.encode(SECRET), algorithm, false, ["sign"]);
  const timestamp = String(Math.floor(Date.now() / 1000));
  const digest = await crypto.subtle.sign("HMAC", signingKey, encoder.encode([id, timestamp, body].join(".")));
  const signature = `v1,${btoa(String.fromCharCode(...new Uint8Array(digest)))}`;
  const headers = { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature };
  const response = await fetch(url, { method: "POST", headers, body });
  return response.status;
}

const readEvent = async (request) => ({ id: crypto.randomUUID(), body: await request.text() });

/** The limit: it signs and forwards, and stores nothing. */
async function forward(request, context) {
  const event = await readEvent(request);
  const urls = new URL(request.url).searchParams.getAll("to");
  context.waitUntil(Promise.all(urls.map((url) => deliver(event, url))));
  return Response.json({ id: event.id }, { status: 202 });
}

/** The textbook design: one write or one call for each step. */
const textbook = new Hono().post("/textbook", async (c) => {
  const event = await readEvent(c.req);
  await c.env.DB.prepare("INSERT INTO events (id, body) VALUES (?, ?)").bind(event.id, event.body).run();
  await c.env.QUEUE.send({ event, urls: c.req.queries("to") });
  return c.json({ id: event.id }, 202);
});

export class TextbookEndpoint extends DurableObject {
  constructor(state, env) {
    super(state, env);
    state.storage.sql.exec("CREATE TABLE IF NOT EXISTS outbox (id TEXT PRIMARY KEY, body TEXT, url TEXT)");
  }

  async take({ id, body }, url) {
    this.ctx.storage.sql.exec("INSERT OR IGNORE INTO outbox (id, body, url) VALUES (?, ?, ?)", id, body, url);
    await this.ctx.storage.setAlarm(Date.now() + 1);
  }

  async alarm() {
    const { sql } = this.ctx.storage;
    const finish = async (row) => {
      const status = await deliver(row, row.url);
      await this.env.DB.prepare("INSERT INTO outcomes VALUES (?, ?, ?)").bind(row.id, row.url, status).run();
      sql.exec("DELETE FROM outbox WHERE id = ?", row.id);
    };
    for (;;) {
      const rows = sql.exec("SELECT id, body, url FROM outbox LIMIT 6").toArray();
      if (rows.length === 0) return;
      await Promise.all(rows.map(finish));
    }
  }
}

export default {
  fetch: (request, env, context) =>
    request.url.includes("/limit?") ? forward(request, context) : textbook.fetch(request, env, context),

  async queue(batch, env) {
    const handOver = ({ body: { event, urls } }) => urls.map((url) => env.ENDPOINT.getByName(url).take(event, url));
    await Promise.all(batch.messages.flatMap(handOver));
  },
};
