import { bitbucket } from "./bitbucket.ts";
import type { Provider } from "./common/provider.ts";
import { discord } from "./discord.ts";
import { github } from "./github.ts";
import { gitlab } from "./gitlab.ts";
import { hmac } from "./hmac.ts";
import { hubspot } from "./hubspot.ts";
import { intercom } from "./intercom.ts";
import { lemonsqueezy } from "./lemonsqueezy.ts";
import { linear } from "./linear.ts";
import { mailgun } from "./mailgun.ts";
import { meta } from "./meta.ts";
import { none } from "./none.ts";
import { paddle } from "./paddle.ts";
import { pagerduty } from "./pagerduty.ts";
import { polar } from "./polar.ts";
import { razorpay } from "./razorpay.ts";
import { sendgrid } from "./sendgrid.ts";
import { sentry } from "./sentry.ts";
import { shopify } from "./shopify.ts";
import { slack } from "./slack.ts";
import { square } from "./square.ts";
import { standard } from "./standard.ts";
import { stripe } from "./stripe.ts";
import { telegram } from "./telegram.ts";
import { twilio } from "./twilio.ts";
import { twitch } from "./twitch.ts";
import { typeform } from "./typeform.ts";
import { vercel } from "./vercel.ts";
import { woocommerce } from "./woocommerce.ts";
import { zoom } from "./zoom.ts";

export const PROVIDERS = {
  stripe,
  github,
  gitlab,
  bitbucket,
  shopify,
  slack,
  twilio,
  standard,
  polar,
  paddle,
  lemonsqueezy,
  linear,
  zoom,
  meta,
  discord,
  sendgrid,
  mailgun,
  hubspot,
  square,
  vercel,
  sentry,
  typeform,
  intercom,
  telegram,
  twitch,
  woocommerce,
  razorpay,
  pagerduty,
  hmac,
  none,
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof PROVIDERS;

export const PROVIDER_NAMES = Object.keys(PROVIDERS) as unknown as readonly [ProviderName, ...ProviderName[]];
