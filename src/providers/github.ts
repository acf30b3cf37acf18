import { dotted, type Provider, undotted } from "./common/provider.ts";
import { bodyHmac } from "./signatures/shared-schemes.ts";

export const github: Provider = {
  label: "GitHub",
  secret: { label: "Secret", scheme: bodyHmac("x-hub-signature-256", "hex", "sha256=") },
  steps: [
    "In the settings of the repository, organisation or app, add a webhook with the source's URL as its payload URL.",
    "Enter the same secret there and here. Either content type works.",
  ],
  notes: [
    "Redeliver repeats the delivery id, so an event that already arrived counts as a duplicate. Retry it in Hookline.",
  ],
  type: (request) => dotted(request.header("x-github-event"), request.json("action")),
  id: (request) => request.header("x-github-delivery"),
  forward: [
    "x-github-event",
    "x-github-delivery",
    "x-github-hook-id",
    "x-github-hook-installation-target-id",
    "x-github-hook-installation-target-type",
    "x-github-enterprise-host",
    "x-github-enterprise-version",
  ],
  sampleType: "issues.opened",
  sample({ type, id }) {
    const [event, action] = undotted(type);
    return {
      headers: { "x-github-event": event, "x-github-delivery": id },
      json: { action, repository: { full_name: "example/sample" } },
    };
  },
};
