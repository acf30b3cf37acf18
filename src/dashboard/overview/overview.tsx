import { CircleCheck } from "lucide-react";
import { useState } from "react";

import { Activity, PeriodChoice, useHours } from "../charts/activity.tsx";
import { api, KEEP, SLOW } from "../data/client.ts";

import { EndpointTable } from "../endpoints/table.tsx";

import { InstallProblems } from "../settings/install.tsx";
import { Card, Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { FirstDelivery } from "./first-delivery.tsx";
import { UsageCard } from "./usage.tsx";

function Figures() {
  const stats = api.useQuery("get", "/v1/stats", { params: { query: { hours: useHours() } } }, { ...SLOW, ...KEEP });
  return (
    <Page title="Overview" actions={<PeriodChoice />}>
      <InstallProblems />
      <Loaded query={stats}>{(data) => <Activity stats={data} />}</Loaded>
      <Card title="Needs attention" flush>
        <EndpointTable
          state="attention"
          limit={5}
          empty={<Empty icon={CircleCheck} title="No endpoint is failing or off" />}
        />
      </Card>
      <UsageCard />
    </Page>
  );
}

/** Decided once, so that the walk through a first delivery is not cut short by its own success. */
function Start({ isNew }: { isNew: boolean }) {
  const [walking, setWalking] = useState(isNew);
  return walking ? <FirstDelivery onDone={() => setWalking(false)} /> : <Figures />;
}

export function OverviewScreen() {
  // An install is new while its log holds nothing but a few tests.
  const messages = api.useQuery("get", "/v1/messages", { params: { query: { limit: 10 } } }, { gcTime: 0 });
  return (
    <Loaded query={messages}>
      {({ data, next_cursor }) => <Start isNew={!next_cursor && data.every(({ origin }) => origin === "test")} />}
    </Loaded>
  );
}
