import { type Command, InvalidArgumentError } from "commander";
import { DEFAULT_STATE, isEmail, OPTIONAL_SETTINGS } from "../settings.ts";

export function deploy(program: Command) {
  program
    .command("deploy")
    .description("install or upgrade Hookline in your Cloudflare account; safe to run again")
    .option("--email <address>", "where warnings go (OPERATOR_EMAIL)", parseEmail)
    .option("--email-from <address>", "their sender, on a domain set up for Cloudflare email (EMAIL_FROM)", parseEmail)
    .option("--set <NAME=VALUE>", "change a setting; it is kept by later deploys (repeatable)", parseSetting)
    .option("--config <file>", "your own copy of wrangler.toml")
    .option("--state <directory>", "where generated secrets are saved", DEFAULT_STATE)
    .option("--health-timeout <seconds>", "how long to wait for the deployment to answer", parseSeconds, 90)
    .option("--dry-run", "build the Worker and show the plan; needs no account")
    .addHelpText(
      "after",
      `
Settings: ${OPTIONAL_SETTINGS.join(", ")}

Examples:
  hookline deploy --dry-run
  hookline deploy --email ops@example.com --email-from hookline@example.com
  hookline deploy --set PORTAL_NAME=Acme --set FREE_QUOTA=10000`,
    )
    .action(async (options) => (await import("../deploy/deploy.ts")).deploy(options));
}

function parseEmail(text: string) {
  if (!isEmail(text.trim())) throw new InvalidArgumentError("That is not an email address.");
  return text.trim();
}

function parseSetting(text: string, earlier: Record<string, string> = {}) {
  const [, name = "", value = ""] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (!OPTIONAL_SETTINGS.some((known) => known === name)) {
    throw new InvalidArgumentError(`Use NAME=VALUE with one of ${OPTIONAL_SETTINGS.join(", ")}.`);
  }
  if (name === "PUBLIC_URL" && value && !(/^https?:\/\/[^/?#]+\/?$/.test(value) && URL.canParse(value))) {
    throw new InvalidArgumentError("PUBLIC_URL is an origin, such as https://hooks.example.com.");
  }
  return { ...earlier, [name]: value };
}

function parseSeconds(text: string) {
  if (!/^[1-9]\d{0,4}$/.test(text)) throw new InvalidArgumentError("Use a whole number of seconds.");
  return Number(text);
}
