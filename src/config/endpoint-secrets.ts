import { invalid } from "../core/errors.ts";
import { parseCustomHeaders } from "../core/headers.ts";
import { MASK } from "../core/mask.ts";
import type { Secrets } from "../core/target.ts";
import { hasMaskedCredentials, originOf, parseTargetUrl } from "../core/url-guard.ts";
import type { Needs } from "../dependencies.ts";
import type { Endpoint } from "./schema.ts";

export interface AddressFields {
  url?: string;
  customHeaders?: Record<string, string>;
}

/** Otherwise anyone who may edit the URL could have a secret that they cannot read sent to their own host. */
function refuseCarriedOver(before: Endpoint, stored: Secrets, { url, customHeaders }: AddressFields): void {
  if (url === undefined || [null, originOf(before.url)].includes(originOf(url))) return;
  const masked = Object.entries(customHeaders ?? {}).flatMap(([name, value]) =>
    value === MASK ? name.toLowerCase() : [],
  );
  const names = Object.keys(stored.headers).filter((name) => !customHeaders || masked.includes(name.toLowerCase()));
  if (names.length === 0) return;
  const headers = `the header${names.length > 1 ? "s" : ""} ${names.join(", ")}`;
  const all = stored.credentials && hasMaskedCredentials(url) ? `${headers}, and the URL's user and password` : headers;
  throw invalid(
    "customHeaders",
    `Stored credentials do not follow the URL to another host, port or scheme. Give again or remove ${all}.`,
  );
}

/** The columns that follow from the URL, the headers and the keys. */
export function sealedColumns(
  deps: Needs<"settings" | "vault">,
  before: Endpoint,
  stored: Secrets,
  fields: AddressFields,
) {
  refuseCarriedOver(before, stored, fields);
  const current = { url: before.url, credentials: stored.credentials };
  const { url, credentials } =
    fields.url === undefined ? current : parseTargetUrl(fields.url, deps.settings.urlRules, "url", current);
  const headers = fields.customHeaders ? parseCustomHeaders(fields.customHeaders, stored.headers) : stored.headers;
  const authorization = Object.keys(headers).find((name) => name.toLowerCase() === "authorization");
  if (credentials && authorization) {
    throw invalid(`customHeaders.${authorization}`, "The user and password in the URL set this header already.");
  }
  const secrets: Secrets = { keys: stored.keys, headers, credentials };
  const sealed = deps.vault.seal(before.id, secrets);
  return { url, headerNames: Object.keys(headers), signature: stored.keys[0].kind, sealed };
}
