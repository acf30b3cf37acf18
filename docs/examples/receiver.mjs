// A receiver that verifies with the stock library: WEBHOOK_SECRET=whsec_… node receiver.mjs
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

const webhook = new Webhook(process.env.WEBHOOK_SECRET);

async function handle(request, response) {
  try {
    const body = await buffer(request); // the raw bytes, before any JSON parser sees them
    webhook.verify(body, request.headers, { jsonParse: false });
    console.log(`verified ${request.headers["webhook-id"]} ${body}`);
    response.writeHead(204).end();
  } catch (error) {
    console.log(`refused: ${error.message}`);
    response.writeHead(401).end();
  }
}

const server = createServer(handle).listen(process.env.PORT ?? 3000, "127.0.0.1", () => {
  console.log(`listening on port ${server.address().port}`);
});
