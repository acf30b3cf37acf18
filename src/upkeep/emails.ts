import { findAccount } from "../config/accounts.queries.ts";
import { findEndpoint } from "../config/endpoints.queries.ts";
import type { Letter } from "../config/schema.ts";
import { MINUTE } from "../core/clock.ts";
import { type EmailText, endpointEmail, fullLogEmail } from "../core/email-text.ts";
import { resolvePolicy } from "../core/policy.ts";
import type { Context } from "../dependencies.ts";
import { heldExpiresAt } from "../reports/stats.ts";
import { claimEmails, markEmailSent } from "./emails.queries.ts";
import { D1_LIMIT_BYTES, operatorAddress } from "./log-size.ts";

const RETRY_MS = MINUTE;

export const canEmail = (context: Context): boolean => Boolean(context.env.EMAIL && context.settings.emailFrom);

/** Written when it is sent, so that the address and the expiry are current. Null if there is no one to tell. */
async function compose(context: Context, letter: Letter): Promise<(EmailText & { to: string }) | null> {
  if ("fullLog" in letter) {
    const { binding, bytes } = letter.fullLog;
    const to = await operatorAddress(context);
    return to ? { to, ...fullLogEmail(binding, bytes, D1_LIMIT_BYTES) } : null;
  }
  const { notice } = letter;
  const owned = await findEndpoint(context.config, notice.target);
  if (!owned) return null;
  const { endpoint, project } = owned;
  const to =
    endpoint.notifyEmail ??
    project.notifyEmail ??
    (await findAccount(context.config, notice.accountId))?.notifyEmail ??
    context.settings.operatorEmail;
  if (!to) return null;
  const policy = resolvePolicy(project.policy, endpoint.policy);
  const text = endpointEmail(notice, {
    projectName: project.name ?? project.uid ?? project.id,
    retentionDays: project.retentionDays,
    heldExpiresAt: notice.type === "endpoint.disabled" ? await heldExpiresAt(context, owned) : null,
    mayDisable: policy.disable_after_failures !== null || policy.disable_after_seconds !== null,
  });
  return { to, ...text };
}

/** Sends up to `limit` waiting emails. One that fails waits a minute, and holds back the later ones on its subject. */
export async function sendEmails(context: Context, limit: number): Promise<void> {
  const { EMAIL } = context.env;
  const from = context.settings.emailFrom;
  if (!EMAIL || !from) return;
  for (let left = limit; left > 0; ) {
    const now = context.clock.now();
    const emails = await claimEmails(context.config, now, now + RETRY_MS, left);
    if (emails.length === 0) return;
    left -= emails.length;
    for (const { id, letter } of emails) {
      try {
        const email = await compose(context, letter);
        if (email) await EMAIL.send({ from, ...email });
        await markEmailSent(context.config, id);
      } catch (error) {
        context.fault("email", error);
      }
    }
  }
}
