import type { Delivery, Message, Origin, Status } from "../data/types.ts";
import { Badge, type Tone } from "../ui/badge.tsx";

/** Worst first, which is how a message with several deliveries is summed up. */
const STATUSES: Record<Status, { text: string; tone: Tone }> = {
  exhausted: { text: "Failed", tone: "bad" },
  held: { text: "Held", tone: "warn" },
  pending: { text: "Pending", tone: "info" },
  succeeded: { text: "Delivered", tone: "good" },
  canceled: { text: "Canceled", tone: "plain" },
};

export const STATUS_CHOICES = {
  "": "Any status",
  ...Object.fromEntries(Object.entries(STATUSES).map(([status, { text }]) => [status, text])),
};

export const ORIGINS: Record<Origin, string> = {
  api: "Published",
  inbound: "Relayed",
  account: "Account event",
  callback: "Callback",
  test: "Test",
};

function StatusBadge({ status, detail }: { status: Status; detail?: string }) {
  const { tone, text } = STATUSES[status];
  return <Badge tone={tone}>{detail ? `${text} ${detail}` : text}</Badge>;
}

export function MessageBadge({ message: { delivery_counts: counts, routed } }: { message: Message }) {
  const worst = (Object.keys(STATUSES) as Status[]).find((status) => counts[status] > 0);
  if (!worst) return routed ? <Badge tone="plain">No endpoint</Badge> : <Badge tone="info">Accepted</Badge>;
  const all = Object.values(counts).reduce((sum, count) => sum + count);
  return <StatusBadge status={worst} detail={counts[worst] < all ? `${counts[worst]} of ${all}` : undefined} />;
}

export function DeliveryBadge({ delivery: { status, attempt_count: attempts } }: { delivery: Delivery }) {
  return status === "pending" && attempts > 0 ? <Badge tone="info">Retrying</Badge> : <StatusBadge status={status} />;
}
