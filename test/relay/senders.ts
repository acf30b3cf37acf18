import { createHmac, randomUUID } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { apiClient } from "../support/hookline.ts";
import { receive } from "../support/receive.ts";

export const SECRET = "whsec_c2VjcmV0LXNlY3JldC1zZWNyZXQtMDAx";

export const githubHeaders = (body, { secret = SECRET, id = randomUUID(), event = "push" } = {}) => ({
  "content-type": "application/json",
  "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  "x-github-event": event,
  "x-github-delivery": id,
});

/** Checks a forwarded request with the library that receivers use. */
export const verify = ({ text, headers }, endpoint) =>
  new Webhook(endpoint.standard_webhooks_secret).verify(text, headers);

/** A GitHub source, unless `fields` say otherwise, that forwards to its own receiver. */
export async function relay(hookline, { respond, project: given, ...fields } = {}) {
  const receiver = await receive(respond);
  const project = given ?? (await hookline.project());
  const source = await hookline.api.post(`/v1/projects/${project.id}/sources`, {
    provider: "github",
    secret: SECRET,
    forward_to: receiver.url,
    ...fields,
  });
  const path = `/v1/sources/${source.id}`;
  // The port changes with a restart.
  const request = (method, body?, headers?, suffix = "") =>
    apiClient(hookline.url).request(method, new URL(source.url).pathname + suffix, body, headers);
  const send = (body, headers?) => request("POST", body, headers);
  return {
    receiver,
    project,
    source,
    path,
    request,
    send,
    push: (body = "{}", options?) => send(body, githubHeaders(body, options)),
    messages: async () => (await hookline.api.get(`/v1/messages?source=${source.id}&limit=250`)).data,
    requests: async (query = "") => (await hookline.api.get(`${path}/requests${query}`)).data,
  };
}
