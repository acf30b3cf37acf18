import { HooklineError, notFound } from "../core/errors.ts";
import { resolvePolicy } from "../core/policy.ts";
import type { Context } from "../dependencies.ts";
import { hideOwner } from "../log/retention.ts";
import { chooseShard } from "../upkeep/log-size.ts";
import { purgeProject } from "../upkeep/retention.ts";
import type { Caller } from "./access.ts";
import * as store from "./projects.queries.ts";
import type { Project } from "./schema.ts";
import { removeMirrors } from "./source-mirror.ts";
import { syncTargets } from "./sync.ts";

export type ProjectFields = Partial<Pick<Project, "uid" | "name" | "envelope" | "policy" | "redact" | "notifyEmail">>;

async function readProjects(context: Context, accountId: string, references: string[]) {
  const projects = await store.findProjects(context.config, accountId, references);
  return references.flatMap((reference) => {
    const project = projects.find(({ id, uid }) => id === reference || uid === reference);
    return project ? [[reference, project] as const] : [];
  });
}

/** By id or uid, and possibly a few seconds old. */
export const cachedProjects = (context: Context, accountId: string, references: string[]) =>
  context.cache.getMany(`project ${accountId}`, references, (missing) => readProjects(context, accountId, missing));

export async function getProject(context: Context, caller: Caller, reference: string): Promise<Project> {
  const project = (await readProjects(context, caller.accountId, [reference]))[0]?.[1];
  if (!project || (caller.portal && caller.portal.projectId !== project.id)) throw notFound("project", "project");
  return project;
}

function explainUidTaken(error: unknown): never {
  if (!store.isUidTaken(error)) throw error;
  throw new HooklineError("resource.conflict", "Another project of this account has this uid.", "uid");
}

export async function createProject(context: Context, accountId: string, fields: ProjectFields): Promise<Project> {
  const policy = fields.policy ?? "standard";
  const project: Project = {
    id: context.ids.next("prj"),
    createdAt: context.clock.now(),
    accountId,
    uid: fields.uid ?? null,
    name: fields.name ?? null,
    envelope: fields.envelope ?? "event",
    policy,
    retentionDays: resolvePolicy(policy).retention_days,
    redact: fields.redact ?? [],
    notifyEmail: fields.notifyEmail ?? null,
    shard: await chooseShard(context),
  };
  await store.insertProject(context.config, project).catch(explainUidTaken);
  return project;
}

export async function updateProject(context: Context, id: string, fields: ProjectFields): Promise<Project> {
  const retentionDays = fields.policy && resolvePolicy(fields.policy).retention_days;
  const { project, endpointIds } = await store
    .updateProject(context.config, id, { ...fields, retentionDays }, context.clock.now())
    .catch(explainUidTaken);
  context.cache.clear();
  if (!project) throw notFound("project", "project");
  await syncTargets(context, endpointIds);
  return project;
}

/** Its endpoints stop and its messages vanish at once. Their rows and bodies follow in steps. */
export async function deleteProject(context: Context, project: Project): Promise<void> {
  const { endpointIds, sourceIds } = await store.deleteProject(context.config, project.id, context.clock.now());
  context.cache.clear();
  await syncTargets(context, endpointIds);
  await hideOwner(context.logs.get(project.shard), project.id);
  context.inBackground("purge", purgeProject(context, project.id, { steps: 5 }));
  await removeMirrors(context, sourceIds);
}
