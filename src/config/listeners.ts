import { DAY } from "../core/clock.ts";
import { notFound } from "../core/errors.ts";
import type { Context } from "../dependencies.ts";
import type { Caller } from "./access.ts";
import { extendListener, listenersExpiredBy } from "./endpoints.queries.ts";
import { createEndpoint, deleteEndpoint, type EndpointFields, getEndpoint } from "./endpoints.ts";
import type { Project } from "./schema.ts";

/** Long enough for a laptop to sleep overnight and still catch up. */
const LIFETIME_MS = DAY;
const EXPIRE_STEP = 20;

const nextExpiry = (context: Context) => context.clock.now() + LIFETIME_MS;

/** The temporary endpoint of a `hookline listen`. It gets the project's published and relayed messages alike. */
export function createListener(context: Context, caller: Caller, project: Project, fields: EndpointFields) {
  const fixed = {
    url: "listener://laptop",
    description: "hookline listen",
    eventTypes: ["*"],
    expiresAt: nextExpiry(context),
  };
  return createEndpoint(context, caller, project, fields, fixed);
}

/** Hands a WebSocket upgrade to the listener's object. */
export async function connectListener(context: Context, caller: Caller, id: string, upgrade: () => Request) {
  const { endpoint } = await getEndpoint(context, caller, id);
  if (endpoint.expiresAt === null) throw notFound("listener");
  const request = upgrade();
  await extendListener(context.config, id, nextExpiry(context));
  // An object that has no configuration wipes itself when it falls idle.
  await context.callObject(id, (object, call) => object.sync(call));
  return context.callObject(id, (object) => object.fetch(request));
}

export async function expireListeners(context: Context): Promise<void> {
  for (const { id } of await listenersExpiredBy(context.config, context.clock.now(), EXPIRE_STEP)) {
    const inUse = await context.callObject(id, (object, call) => object.isListening(call));
    await (inUse ? extendListener(context.config, id, nextExpiry(context)) : deleteEndpoint(context, id));
  }
}
