/** What a test has done to the platform. The Worker and its objects share one isolate, and so share this. */
export const controls = {
  /** The injected clock runs this far ahead of the real one, unless it is frozen. */
  offset: 0,
  frozenAt: null,
  /** Each object's alarm, on the injected clock. Undefined if an earlier runtime may have set one. */
  alarms: new Map(),
  /** `{ binding, sql?, effect?, times? }`. The effects are "throw", "throw after", "drop" and "repeat". */
  faults: [],
  /** What hosts other than loopback answer: `{ status }` or `{ error }`. */
  hosts: {},
  /** The sizes that D1 databases report, by binding. */
  sizes: {},
  intercepted: [],
  emails: [],
  points: [],
};

export const now = () => controls.frozenAt ?? Date.now() + controls.offset;

/** Nothing but loopback is ever contacted, or even looked up. */
export async function guardedFetch(url, init) {
  const { hostname } = new URL(url);
  if (hostname === "127.0.0.1") return fetch(url, init);
  controls.intercepted.push({ url, id: init.headers["webhook-id"] });
  const { status, error = "DNS lookup failed." } = controls.hosts[hostname] ?? {};
  if (status) return new Response(null, { status });
  throw new Error(error);
}

async function withFaults(binding, sql, call) {
  const fault = controls.faults.find(
    (each) => each.binding === binding && each.times !== 0 && sql.includes(each.sql ?? ""),
  );
  if (!fault) return call();
  if (fault.times) fault.times--;
  const { effect = "throw" } = fault;
  if (effect === "drop") return;
  if (effect === "repeat") return call().then(call);
  if (effect === "throw after") await call();
  throw new Error(`${binding}: Network connection lost.`);
}

function wrapDatabase(binding, db) {
  const statement = (sql, real) => ({
    sql,
    real,
    bind: (...values) => statement(sql, real.bind(...values)),
    all: () => withFaults(binding, sql, () => real.all()),
    raw: (options) => withFaults(binding, sql, () => real.raw(options)),
    first: (...column) => withFaults(binding, sql, () => real.first(...column)),
    async run() {
      const result = await withFaults(binding, sql, () => real.run());
      return { ...result, meta: { ...result.meta, size_after: controls.sizes[binding] ?? result.meta.size_after } };
    },
  });
  return {
    prepare: (sql) => statement(sql, db.prepare(sql)),
    batch: (all) => withFaults(binding, all.map(({ sql }) => sql).join(), () => db.batch(all.map(({ real }) => real))),
  };
}

const wrapMethods = (binding, real) =>
  new Proxy(
    {},
    {
      get:
        (_, method) =>
        (...args) =>
          withFaults(binding, String(method), () => real[method](...args)),
    },
  );

const wrapped = new WeakMap();

/** The bindings, made to obey `controls`. For all but D1, a fault's `sql` is matched against the method's name. */
export function wrapEnv(env) {
  if (wrapped.has(env)) return wrapped.get(env);
  const databases = Object.keys(env).filter((name) => /^(DB|LOG_\d+)$/.test(name));
  const send = (email) => env.EMAIL.send(email).then(() => controls.emails.push(email));
  const result = {
    ...env,
    ...Object.fromEntries(databases.map((name) => [name, wrapDatabase(name, env[name])])),
    QUEUE: wrapMethods("QUEUE", env.QUEUE),
    BODIES: wrapMethods("BODIES", env.BODIES),
    ENDPOINT: { getByName: (name) => wrapMethods("ENDPOINT", env.ENDPOINT.getByName(name)) },
    EMAIL: env.EMAIL && wrapMethods("EMAIL", { send }),
    ANALYTICS: { writeDataPoint: (point) => controls.points.push(point) },
  };
  wrapped.set(env, result);
  return result;
}
