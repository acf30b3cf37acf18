import { dotted, type Provider, undotted, words } from "./common/provider.ts";
import { bodyHmac } from "./signatures/shared-schemes.ts";
import { inBody } from "./signatures/slots.ts";

/** The Linear-Timestamp header is not signed. */
const slot = inBody(
  "webhookTimestamp",
  (request) => [request.json("webhookTimestamp")],
  (fields, value) => {
    fields.json = { ...fields.json, webhookTimestamp: Number(value) };
  },
);

const KNOWN_TYPES = words(`AgentSessionEvent AppUserNotification Attachment AuditEntry Comment Customer CustomerNeed
  Cycle Document Initiative InitiativeUpdate Issue IssueLabel IssueSLA OAuthApp OAuthAuthorization PermissionChange
  Project ProjectLabel ProjectUpdate Reaction Release User`);

export const linear: Provider = {
  label: "Linear",
  secret: {
    label: "Signing secret",
    scheme: { ...bodyHmac("linear-signature", "hex"), timestamp: { slot, format: "milliseconds", maxAgeSeconds: 60 } },
  },
  steps: [
    "Under Settings, then API, create a webhook with the source's URL.",
    "Set the webhook's signing secret as the source's secret.",
  ],
  notes: ["Not confirmed: that a retry keeps its Linear-Delivery id and gets a new timestamp."],
  type: (request) => dotted(request.json("type"), request.json("action")),
  id: (request) => request.header("linear-delivery"),
  forward: ["linear-event", "linear-delivery"],
  knownTypes: KNOWN_TYPES,
  sampleType: "Issue.create",
  sample({ type, id }) {
    const [subject, action] = undotted(type);
    return { headers: { "linear-event": subject, "linear-delivery": id }, json: { type: subject, action, data: {} } };
  },
};
