import type { Context } from "../services/context.ts";

/** The dashboard's page for a path outside the API, or null if there is none. */
export async function servePage(context: Context, request: Request): Promise<Response | null> {
  const response = await context.env.ASSETS?.fetch(request);
  return response?.ok ? response : null;
}
