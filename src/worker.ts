import { HooklineError } from "./core/errors.ts";
import { defineEndpointObject } from "./delivery/object.ts";
import { createWorld } from "./delivery/world.ts";
import { type Context, createContext, type Env, type Platform, type RouteTask } from "./dependencies.ts";
import { createApp } from "./http/app.ts";
import { errorResponse } from "./http/errors.ts";
import { definePublisher } from "./http/publisher.ts";
import { outlastUpload } from "./http/unread-body.ts";
import { consume } from "./routing/router.ts";
import { sweep } from "./upkeep/sweep.ts";

/** Wires the parts together on a platform: the real one in `index.ts`, one with its own clock in tests. */
export function createWorker(platform: Platform) {
  const contexts = new WeakMap<Env, Context>();
  function contextFor(env: Env): Context {
    const context = contexts.get(env) ?? createContext(env, platform);
    contexts.set(env, context);
    return context;
  }

  const app = createApp();
  const handlers = {
    async fetch(request, env) {
      const context = contextFor(env);
      if (context.settings.adminTokenHash) return outlastUpload(context, request, await app.fetch(request, context));
      const error = new HooklineError(
        "service.not_configured",
        "Nothing is served until the ADMIN_TOKEN secret is set.",
      );
      return errorResponse(context, error, "any");
    },
    queue: (batch, env) => consume(contextFor(env), batch),
    scheduled: (_, env) => sweep(contextFor(env)),
  } satisfies ExportedHandler<Env, RouteTask>;

  return {
    handlers,
    EndpointObject: defineEndpointObject((env: Env) => createWorld(contextFor(env))),
    Publisher: definePublisher(contextFor),
  };
}
