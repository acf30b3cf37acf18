const MILLION = 1e6;

/** Cloudflare's Workers Paid plan: for each meter, the monthly allowance and the dollars for each unit beyond it. */
const PRICES = {
  "Worker requests": [10 * MILLION, 0.3 / MILLION],
  "Worker CPU": [30 * MILLION, 0.02 / MILLION],
  "Queue operations": [MILLION, 0.4 / MILLION],
  "Object requests": [MILLION, 0.15 / MILLION],
  "Object duration": [400_000, 12.5 / MILLION],
  "Object rows written": [50 * MILLION, 1 / MILLION],
  "D1 rows written": [50 * MILLION, 1 / MILLION],
  "D1 rows read": [25_000 * MILLION, 0.001 / MILLION],
  "D1 storage": [5, 0.75],
  Logs: [50, 0.25],
};
const SUBSCRIPTION = 5;

// The local runtime cannot show these three, so they are assumed.
const CPU_MS_PER_REQUEST = 3;
const LOG_METADATA_BYTES = 800;
const OBJECT_GB = 0.128;

/** A month's bill by meter, from one delivery's counts. Messages are kept 30 days, so a month's are stored. */
export function monthlyBill(each, deliveries) {
  const used = {
    "Worker requests": each.requests,
    "Worker CPU": each.requests * CPU_MS_PER_REQUEST,
    "Queue operations": each.queueMessages * 3,
    "Object requests": each.objectRequests,
    "Object duration": (each.objectMs / 1000) * OBJECT_GB,
    "Object rows written": each.objectWritten,
    "D1 rows written": each.d1Written,
    "D1 rows read": each.d1Read,
    "D1 storage": each.d1Bytes / 1e9,
    Logs: (each.logBytes + each.logLines * LOG_METADATA_BYTES) / 1e9,
  };
  const lines = Object.entries(PRICES).map(([meter, [included, price]]) => {
    const beyond = Math.max(0, used[meter] * deliveries - included);
    // Duration is billed in whole millions of GB-seconds.
    return [meter, price * (meter === "Object duration" ? Math.ceil(beyond / MILLION) * MILLION : beyond)];
  });
  return Object.fromEntries([["Subscription", SUBSCRIPTION], ...lines]);
}
