/*
 * Idempotency keys, for every request but a publish, whose key is kept with its message. A key reserves the id of the
 * new thing, and a seed for its secrets, before the work starts. Work that is done again, after a crash or beside a
 * slow first request, so arrives at the same thing, and nothing has to be locked.
 */
import { Buffer } from "node:buffer";
import { hkdfSync } from "node:crypto";
import { DAY, HOUR, pause, SECOND } from "../core/clock.ts";
import { ERROR_STATUS, HooklineError } from "../core/errors.ts";
import { type IdPrefix, Ids, type Random, sha256 } from "../core/ids.ts";
import type { Needs } from "../dependencies.ts";
import * as store from "./request-keys.queries.ts";
import type { RequestKey } from "./schema.ts";

const KEPT_MS = DAY + HOUR;
/** A repeat waits this long for the first request's answer, and then takes that request for lost. */
const WAITS_MS = [50, 100, 200, 400, 750, 1.5 * SECOND];

export interface KeyedRequest {
  key: string;
  accountId: string;
  /** What else the key is unique within. */
  scope: unknown[];
  /** The project whose deletion removes the answer, or "new" for the one that this request creates. */
  projectId: string | null;
  body: unknown;
}

interface Sealed<Answer> {
  fingerprint: string;
  seed?: string;
  answer?: Answer;
}

const sortMembers = (_: string, value: unknown) =>
  value && typeof value === "object" && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** The first id of each kind is the reserved one. */
class ReservedIds extends Ids {
  private readonly given = new Set<IdPrefix>();

  constructor(
    deps: Needs<"clock" | "random">,
    private readonly reserved: string,
  ) {
    super(deps.clock, deps.random);
  }

  override next(prefix: IdPrefix): string {
    if (this.given.has(prefix)) return super.next(prefix);
    this.given.add(prefix);
    return `${prefix}_${this.reserved}`;
  }
}

function seeded(random: Random, seed: string): Random {
  let count = 0;
  return {
    fraction: () => random.fraction(),
    hex: (bytes) => Buffer.from(hkdfSync("sha256", seed, "", String(count++), bytes)).toString("hex"),
  };
}

/** Does `work` once for a key, with the ids and secrets that it is given. A repeat gets the first answer. */
export async function oncePerKey<Answer>(
  deps: Needs<"clock" | "db" | "fault" | "ids" | "random" | "vault">,
  { key, accountId, scope, projectId, body }: KeyedRequest,
  work: (reserved: Needs<"ids" | "random">) => Promise<Answer>,
): Promise<Answer> {
  const { db, vault } = deps;
  const id = sha256(JSON.stringify([accountId, ...scope, key]));
  const fingerprint = sha256(JSON.stringify(body ?? null, sortMembers));
  const reserved = deps.ids.next("req").slice("req_".length);
  const own: RequestKey = {
    ...{ id, accountId, reserved, createdAt: deps.clock.now(), isAnswered: false, version: 1 },
    projectId: projectId === "new" ? `prj_${reserved}` : projectId,
    sealed: vault.seal(id, { fingerprint, seed: deps.random.hex(32) }),
  };
  function open(row: RequestKey): Sealed<Answer> {
    const sealed = vault.open<Sealed<Answer>>(id, row.sealed);
    if (sealed.fingerprint === fingerprint) return sealed;
    throw new HooklineError("message.conflict", "This key was used for a different request.", "idempotencyKey");
  }

  let holder = await store.claimKey(db, own);
  for (const ms of WAITS_MS) {
    if (!open(holder).seed || holder.reserved === reserved) break;
    await pause(deps.clock, ms);
    holder = await store.claimKey(db, own);
  }
  const { seed, answer: first } = open(holder);
  if (!seed) return first as Answer;

  let answer: Answer;
  try {
    answer = await work({ ids: new ReservedIds(deps, holder.reserved), random: seeded(deps.random, seed) });
  } catch (error) {
    // After a fault the thing may exist, so only a refusal frees the key.
    const isRefusal = error instanceof HooklineError && ERROR_STATUS[error.code] < 500;
    if (isRefusal) await store.releaseKey(db, holder).catch((cause) => deps.fault("idempotency key", cause));
    throw error;
  }
  const saved = await store
    .answerKey(db, holder, vault.seal(id, { fingerprint, answer }))
    .catch((error) => deps.fault("idempotency key", error));
  return saved?.isAnswered && saved.reserved === holder.reserved ? (open(saved).answer as Answer) : answer;
}

export const expireRequestKeys = (deps: Needs<"clock" | "db">): Promise<void> =>
  store.deleteKeysBefore(deps.db, deps.clock.now() - KEPT_MS);
