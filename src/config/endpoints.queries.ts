import { and, desc, eq, getTableColumns, isNull, lt, not, or, type SQL, sql } from "drizzle-orm";
import type { Health } from "../core/health.ts";
import type { Subscription } from "../core/subscription.ts";
import { among, beforeCursor, type ConfigDb, type IdPage, mentions } from "./db.ts";
import { addFollowUps } from "./follow-ups.queries.ts";
import { type Endpoint, endpoints, projects, sources } from "./schema.ts";

/** The endpoints that a caller may see. */
export interface EndpointScope {
  accountId: string;
  projectId?: string;
  /** Leaves out those that are the operator's own business. */
  portal?: boolean;
}

const inScope = ({ accountId, projectId, portal }: EndpointScope) =>
  and(
    eq(endpoints.accountId, accountId),
    projectId === undefined ? undefined : eq(endpoints.projectId, projectId),
    portal ? and(eq(endpoints.sources, []), eq(endpoints.accountEvents, []), isNull(endpoints.expiresAt)) : undefined,
  );

const isOff = sql`(${endpoints.pausedAt} is not null or ${endpoints.health} ->> 'disabled' is not null)`;
const isFailing = sql`coalesce(${endpoints.health} ->> 'streak', 0) > 0`;
const STATES = { active: not(isOff), off: isOff, attention: or(isOff, isFailing) } satisfies Record<
  string,
  SQL | undefined
>;

export interface EndpointFilter {
  state?: keyof typeof STATES;
  search?: string;
}

const withProject = (db: ConfigDb) =>
  db
    .select({ endpoint: endpoints, project: projects })
    .from(endpoints)
    .innerJoin(projects, eq(projects.id, endpoints.projectId));

/** False if the project is gone or has `limit` endpoints. One statement decides, so racing calls cannot pass it. */
export async function insertEndpoint(db: ConfigDb, endpoint: Endpoint, limit: number): Promise<boolean> {
  const values = Object.entries(getTableColumns(endpoints)).map(([key, column]) =>
    sql.param(endpoint[key as keyof Endpoint], column),
  );
  const siblings = db.$count(endpoints, eq(endpoints.projectId, endpoint.projectId));
  const inserted = await db
    .insert(endpoints)
    .select(
      sql`select ${sql.join(values, sql`, `)} from ${projects} where ${projects.id} = ${endpoint.projectId} and ${siblings} < ${limit}`,
    )
    .returning({ id: endpoints.id });
  return inserted.length > 0;
}

/** With no scope, any account's. */
export const findEndpoint = (db: ConfigDb, id: string, scope?: EndpointScope) =>
  withProject(db)
    .where(and(eq(endpoints.id, id), scope && inScope(scope)))
    .get();

export const listEndpoints = (db: ConfigDb, scope: EndpointScope, page: IdPage, { state, search }: EndpointFilter) =>
  withProject(db)
    .where(
      and(
        inScope(scope),
        state && STATES[state],
        mentions([endpoints.url, endpoints.description, endpoints.id], search),
        beforeCursor(endpoints.id, page),
      ),
    )
    .orderBy(desc(endpoints.id))
    .limit(page.limit);

/** The ids of the endpoints in scope, or of those of them that are among `ids`. */
export async function endpointIds(db: ConfigDb, scope: EndpointScope, ids?: string[]): Promise<string[]> {
  const where = and(inScope(scope), ids && among(endpoints.id, ids));
  return (await db.select({ id: endpoints.id }).from(endpoints).where(where)).map(({ id }) => id);
}

/** Undefined if the endpoint has changed since it was read. */
export async function updateEndpoint(db: ConfigDb, endpoint: Endpoint, fields: Partial<Endpoint>, now: number) {
  const [[saved]] = await db.batch([
    db
      .update(endpoints)
      .set({ ...fields, version: endpoint.version + 1 })
      .where(and(eq(endpoints.id, endpoint.id), eq(endpoints.version, endpoint.version)))
      .returning(),
    addFollowUps(db, [endpoint.id], now),
  ]);
  return saved;
}

export async function deleteEndpoint(db: ConfigDb, id: string, now: number): Promise<void> {
  await db.batch([db.delete(endpoints).where(eq(endpoints.id, id)), addFollowUps(db, [id], now)]);
}

export const listenersExpiredBy = (db: ConfigDb, time: number, limit: number) =>
  db.select({ id: endpoints.id }).from(endpoints).where(lt(endpoints.expiresAt, time)).limit(limit);

export async function extendListener(db: ConfigDb, id: string, expiresAt: number): Promise<void> {
  await db.update(endpoints).set({ expiresAt }).where(eq(endpoints.id, id));
}

export interface HealthReport {
  health: Health;
  version: number;
  activation: number;
}

/** Ignores a report that is older than the stored one, or than the endpoint's last switching on. */
export async function saveHealth(db: ConfigDb, id: string, { health, version, activation }: HealthReport) {
  await db
    .update(endpoints)
    .set({ health, healthVersion: version })
    .where(and(eq(endpoints.id, id), eq(endpoints.activation, activation), lt(endpoints.healthVersion, version)));
}

export type Subscriber = Subscription & { id: string; version: number };

/** The endpoints of the projects among `owners`, and those that take account events of the accounts among them. */
export async function findSubscribers(db: ConfigDb, owners: string[]): Promise<Subscriber[]> {
  // Plain SQL, as this runs for every batch of messages and building the query would cost more than running it.
  const { results } = await db.$client
    .prepare(`
      select json_object('id', id, 'version', version, 'accountId', account_id, 'projectId', project_id,
        'eventTypes', json(event_types), 'sources', json(sources), 'accountEvents', json(account_events),
        'expiresAt', expires_at, 'since', json(since), 'earlier', json(earlier)) as subscriber
      from endpoints
      where project_id in (select value from json_each(?1))
        or ((account_events != '[]' or earlier != '[]') and account_id in (select value from json_each(?1)))`)
    .bind(JSON.stringify(owners))
    .all<{ subscriber: string }>();
  return results.map((row) => JSON.parse(row.subscriber));
}

export async function sourceIdsIn(db: ConfigDb, projectId: string, ids: string[]): Promise<string[]> {
  const where = and(eq(sources.projectId, projectId), among(sources.id, ids));
  return (await db.select({ id: sources.id }).from(sources).where(where)).map(({ id }) => id);
}

export const countEndpoints = (db: ConfigDb) =>
  db
    .select({
      total: sql<number>`count(*)`,
      off: sql<number>`count(*) filter (where ${isOff})`,
      failing: sql<number>`count(*) filter (where ${isFailing} and not ${isOff})`,
    })
    .from(endpoints)
    .where(isNull(endpoints.expiresAt))
    .get();
