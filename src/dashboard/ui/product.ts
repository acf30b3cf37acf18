import { IS_PORTAL } from "../data/session.ts";
import type { Me } from "../data/types.ts";

/** A portal carries the operator's name, never ours. */
export const productName = (me: Me | null) => (IS_PORTAL ? (me?.brand.name ?? "Webhooks") : "Hookline");
