import { api, SLOW } from "../data/client.ts";
import type { Schemas } from "../data/types.ts";
import { deliveries, number } from "../ui/format.ts";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";

function Meter({ usage: { deliveries: counts, free_quota: quota, billable } }: { usage: Schemas["Usage"] }) {
  const metered = counts.api + counts.inbound;
  const parts = {
    Published: counts.api,
    Relayed: counts.inbound,
    "Account events, free": counts.account,
    "Callbacks, free": counts.callback,
  };
  return (
    <>
      <div>
        <div className="row between">
          <strong>{quota > 0 ? `${number(metered)} of ${number(quota)} free deliveries` : deliveries(metered)}</strong>
          <span className="muted">{quota > 0 ? `${number(billable)} billable` : "No free quota is set"}</span>
        </div>
        {quota > 0 && <progress aria-label="Free quota used" max={quota} value={metered} />}
      </div>
      <dl className="counts">
        {Object.entries(parts).map(([name, count]) => (
          <div key={name}>
            <dt className="field-help">{name}</dt>
            <dd>{number(count)}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

export function UsageCard() {
  const query = api.useQuery("get", "/v1/usage", {}, SLOW);
  return (
    <Card title="Usage this month" about="Retries and tests are not counted.">
      <Loaded query={query}>{(usage) => <Meter usage={usage} />}</Loaded>
    </Card>
  );
}
