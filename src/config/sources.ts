import { Buffer } from "node:buffer";
import { timingSafeEqual } from "node:crypto";
import { notFound } from "../core/errors.ts";
import { parseTargetUrl } from "../core/url-guard.ts";
import type { Context } from "../dependencies.ts";
import type { Caller } from "./access.ts";
import { createEndpoint, deleteEndpoint } from "./endpoints.ts";
import type { Project, Source } from "./schema.ts";
import { lookUpSource, mirrorSource, removeMirrors, updateMirror } from "./source-mirror.ts";
import * as store from "./sources.queries.ts";
import { untilSaved } from "./until-saved.ts";

/** How a source's requests are verified. */
export interface Verification {
  secret: string | null;
  /** The secret before the last change, while it is still accepted. */
  previous: { secret: string; expiresAt: number } | null;
  settings: Record<string, string>;
}

interface Sealed extends Verification {
  token: string;
}

export type OpenSource<Row extends Source = Source> = Row & Sealed;

/** A token holds its source's id, which finds the row and the mirror, and then 128 secret bits. */
const TOKEN_FORM = /^([0-9a-z]{31})[0-9a-f]{32}$/;
const newToken = (context: Context, id: string) => id.slice("src_".length) + context.random.hex(16);

export const openSource = <Row extends Source>(context: Context, source: Row): OpenSource<Row> => ({
  ...source,
  ...context.vault.open<Sealed>(source.id, source.sealed),
});

const seal = (context: Context, id: string, { token, secret, previous, settings }: Sealed) =>
  context.vault.seal(id, { token, secret, previous, settings });

export async function getSource(context: Context, caller: Caller, id: string): Promise<store.PlacedSource> {
  const source = await store.findSource(context.config, id);
  if (source?.accountId !== caller.accountId) throw notFound("source");
  return source;
}

/** The source that a URL's token names, and whether the token is its current one. */
export async function sourceForToken(context: Context, token: string) {
  const digits = TOKEN_FORM.exec(token)?.[1];
  const found = digits && (await lookUpSource(context, `src_${digits}`));
  if (!found) throw notFound("source");
  const source = openSource(context, found);
  return { source, isCurrent: timingSafeEqual(Buffer.from(token), Buffer.from(source.token)) };
}

export interface NewSource extends Verification, Pick<Source, "provider" | "name"> {
  forwardTo?: string;
}

export async function createSource(context: Context, caller: Caller, project: Project, fields: NewSource) {
  const { provider, name, forwardTo: url } = fields;
  const id = context.ids.next("src");
  const source: Source = {
    id,
    createdAt: context.clock.now(),
    accountId: project.accountId,
    projectId: project.id,
    provider,
    name,
    sealed: seal(context, id, { ...fields, token: newToken(context, id) }),
    version: 1,
  };
  // Checked here too, so that the error names this field.
  if (url !== undefined) parseTargetUrl(url, context.settings.urlRules, "forward_to");
  // The endpoint goes first, as it is the part that can still be refused.
  const endpoint =
    url === undefined ? null : await createEndpoint(context, caller, project, { url }, { sources: [id] });
  try {
    if (!(await store.insertSource(context.config, source))) throw notFound("project", "project");
  } catch (error) {
    if (endpoint) await deleteEndpoint(context, endpoint.id).catch((cause) => context.fault("undo", cause));
    throw error;
  }
  // No mirror is safe, and the chore makes it later.
  await mirrorSource(context, id).catch((error) => context.fault("mirror", error));
  return { source: openSource(context, source), endpoint };
}

type Changes = Partial<Sealed & Pick<Source, "name">>;

export async function updateSource(
  context: Context,
  caller: Caller,
  id: string,
  change: (before: OpenSource) => Changes,
): Promise<OpenSource> {
  const saved = await untilSaved(async () => {
    const before = openSource(context, await getSource(context, caller, id));
    const after = { ...before, ...change(before) };
    const columns = { name: after.name, sealed: seal(context, id, after) };
    return store.updateSource(context.config, before, columns, context.clock.now());
  });
  context.cache.clear();
  await updateMirror(context, id);
  return openSource(context, saved);
}

export const replaceUrl = (context: Context, caller: Caller, id: string) =>
  updateSource(context, caller, id, () => ({ token: newToken(context, id) }));

/** Its messages stay, and go on to their endpoints. */
export async function deleteSource(context: Context, caller: Caller, id: string): Promise<void> {
  await getSource(context, caller, id);
  await store.deleteSource(context.config, id, context.clock.now());
  context.cache.clear();
  await removeMirrors(context, [id]);
}
