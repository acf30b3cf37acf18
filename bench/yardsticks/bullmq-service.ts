// What a team would build on BullMQ: an HTTP door that adds a job for each delivery, and a worker that signs and sends.
import { createHmac, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { Queue, Worker } from "bullmq";
import { post } from "../load.ts";
import { SECRET } from "./secret.ts";

const connection = { host: "127.0.0.1", port: Number(process.argv[2]) };
const queue = new Queue("webhooks", { connection, defaultJobOptions: { attempts: 8, removeOnComplete: true } });

async function deliver({ data: { id, url, body } }) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", SECRET).update(`${id}.${timestamp}.${body}`).digest("base64");
  await post(url, body, { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` });
}
new Worker("webhooks", deliver, { connection, concurrency: Number(process.argv[3]) });

const server = createServer(async (request, response) => {
  const urls = new URL(request.url, "http://localhost").searchParams.getAll("to");
  const { messages } = JSON.parse(Buffer.concat(await request.toArray()).toString());
  const events = messages.map((message) => ({ id: randomUUID(), body: JSON.stringify(message) }));
  await queue.addBulk(events.flatMap((event) => urls.map((url) => ({ name: "deliver", data: { ...event, url } }))));
  response.writeHead(202).end(JSON.stringify(events.map(({ id }) => ({ id }))));
});
server.listen(0, "127.0.0.1", () => process.send(server.address().port));
process.on("disconnect", () => process.exit());
