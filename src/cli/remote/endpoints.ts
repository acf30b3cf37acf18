import type { Delivery, Endpoint, Schemas } from "../../client/index.ts";
import { EXIT } from "../exit-codes.ts";
import { parseJson } from "../input.ts";
import { counted, note } from "../terminal.ts";
import { connect, type RemoteOptions } from "./connect.ts";
import { type DeleteOptions, deleteIfSure, type ListOptions, pageSize, requireChange, show, showList } from "./show.ts";

interface FieldOptions extends RemoteOptions {
  events?: string[];
  sources?: string[];
  accountEvents?: string[];
  description?: string;
  header?: Record<string, string>;
  policy?: Endpoint["policy"];
  rateLimit?: number;
  signature?: Endpoint["signature"];
  notifyEmail?: string;
}

const fieldsOf = (options: FieldOptions) => ({
  event_types: options.events,
  sources: options.sources,
  account_events: options.accountEvents,
  description: options.description,
  custom_headers: options.header,
  policy: options.policy,
  rate_limit: options.rateLimit,
  signature: options.signature,
  notify_email: options.notifyEmail,
});

function stateOf({ is_active, disabled_reason, failure_streak }: Endpoint) {
  if (!is_active) return `off (${disabled_reason})`;
  return failure_streak > 0 ? `failing (${failure_streak} in a row)` : "on";
}

function showEndpoint(options: RemoteOptions, endpoint: Endpoint) {
  const { id, ...fields } = endpoint;
  const summedUp = { effective_policy: null, is_active: null, disabled_reason: null, failure_streak: null };
  show(options, endpoint, { id, state: stateOf(endpoint), ...fields, ...summedUp });
}

export function list(
  options: ListOptions & { project?: string; only?: "active" | "off" | "attention"; search?: string },
) {
  const { endpoints } = connect(options);
  const query = { limit: pageSize(options), state: options.only, search: options.search };
  return showList(
    options,
    options.project ? endpoints.list(options.project, query) : endpoints.listAll(query),
    "endpoints",
    {
      ID: (endpoint) => endpoint.id,
      STATE: stateOf,
      EVENTS: (endpoint) => [...endpoint.event_types, ...endpoint.account_events],
      URL: (endpoint) => endpoint.url,
    },
  );
}

export async function create(url: string, options: FieldOptions & { project: string; secret?: string }) {
  const fields = { ...fieldsOf(options), url, secret: options.secret };
  showEndpoint(options, await connect(options).endpoints.create(options.project, fields));
}

export const get = async (id: string, options: RemoteOptions) =>
  showEndpoint(options, await connect(options).endpoints.get(id));

export async function update(id: string, options: FieldOptions & { target?: string }) {
  const changes = requireChange({ ...fieldsOf(options), url: options.target });
  showEndpoint(options, await connect(options).endpoints.update(id, changes));
}

export async function setActive(id: string, isActive: boolean, options: RemoteOptions) {
  const { endpoints } = connect(options);
  show(options, await endpoints.update(id, { is_active: isActive }), `${id} is ${isActive ? "on" : "off"}.`);
  if (!isActive || options.json) return;
  const { count } = await endpoints.recover(id, { dry_run: true });
  if (count > 0) note(`To send the ${counted(count, "delivery", "deliveries")} it missed: hookline recover ${id}`);
}

export async function remove(id: string, options: DeleteOptions) {
  const { endpoints } = connect(options);
  const { url } = await endpoints.get(id);
  await deleteIfSure(options, id, `the endpoint ${url}`, () => endpoints.delete(id));
}

export const secret = async (id: string, options: RemoteOptions) =>
  show(options, await connect(options).endpoints.secret(id));

export async function rotateSecret(id: string, options: RemoteOptions & { secret?: string; overlap?: number }) {
  const rotation = { secret: options.secret, overlap_seconds: options.overlap };
  show(options, await connect(options).endpoints.rotateSecret(id, rotation));
}

export async function test(
  id: string,
  options: RemoteOptions & { type?: string; payload?: string; checkSignature?: boolean },
) {
  const { type, payload, checkSignature } = options;
  if (payload !== undefined) parseJson(payload, "The payload");
  const result = await connect(options).endpoints.test(id, {
    type,
    payload_text: payload,
    check_signature: checkSignature,
  });
  const check = result.signature_check;
  show(options, result, { ...result, signature_check: check && verdictOf(check) });
  if (!result.success || (check && !check.verified)) process.exitCode = EXIT.failed;
}

function verdictOf({ verified }: NonNullable<Schemas["TestResult"]["signature_check"]>) {
  if (verified === null) return "The receiver gave no answer to a wrong signature.";
  return verified ? "The receiver refused a wrong signature." : "The receiver accepted a wrong signature.";
}

export function deliveries(id: string, options: ListOptions & { status?: Delivery["status"] }) {
  const listing = connect(options).endpoints.deliveries(id, { limit: pageSize(options), status: options.status });
  return showList(options, listing, "deliveries", {
    MESSAGE: (delivery) => delivery.message_id,
    TYPE: (delivery) => delivery.type,
    STATUS: (delivery) => delivery.status,
    ATTEMPTS: (delivery) => delivery.attempt_count,
    "NEXT ATTEMPT": (delivery) => delivery.next_attempt_at,
  });
}
