import { Link } from "wouter";
import { api, SLOW } from "../data/client.ts";
import { useMe } from "../data/session.ts";
import { Tags } from "../ui/badge.tsx";
import { bytes, duration, number, plural } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { Card, Facts } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { RelativeTime } from "../ui/time.tsx";

export function Install() {
  return (
    <Loaded query={api.useQuery("get", "/v1/status", {}, SLOW)}>
      {({ problems, unrouted, email, missing_configuration: missing, ...status }) => (
        <>
          {problems.length === 0 && <Notice tone="good" title="All is well" />}
          {problems.map((problem) => (
            <Notice key={problem} tone="warn" title={problem} />
          ))}
          <div className="columns">
            <Card title="Status">
              <Facts
                of={{
                  Version: status.version,
                  "Last sweep": status.last_sweep_at ? <RelativeTime at={status.last_sweep_at} /> : "Not yet",
                  "To be routed": unrouted.oldest_seconds
                    ? `${plural(unrouted.count, "message")}, the oldest for ${duration(unrouted.oldest_seconds)}`
                    : "Nothing",
                  Email: email.configured ? `Set up, with ${number(email.unsent)} waiting` : "Not set up",
                  "Not set": missing.length > 0 && <Tags names={missing} />,
                  "On an old key": status.secrets_on_old_keys > 0 && plural(status.secrets_on_old_keys, "secret"),
                }}
              />
            </Card>
            <Card title="Log databases">
              {status.logs.map(({ binding, size_bytes: size, limit_bytes: limit }) => (
                <div key={binding}>
                  <div className="row between">
                    <code>{binding}</code>
                    <span className="muted">
                      {bytes(size)} of {bytes(limit)}
                    </span>
                  </div>
                  <progress aria-label={`Size of ${binding}`} max={limit} value={size} />
                </div>
              ))}
            </Card>
          </div>
        </>
      )}
    </Loaded>
  );
}

/** The first problem, for screens that are looked at more often than this one. */
export function InstallProblems() {
  const problems = api.useQuery("get", "/v1/status", {}, { enabled: useMe().role === "admin" }).data?.problems ?? [];
  if (problems.length === 0) return null;
  return (
    <Notice tone="warn" title={`This install has ${plural(problems.length, "problem")}`}>
      {problems[0]} <Link href="/settings/install">See its status</Link>
    </Notice>
  );
}
