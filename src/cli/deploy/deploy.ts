import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { type Config, readConfig, warnOfMissingObjects } from "../config.ts";
import { Failure } from "../failure.ts";
import { defaultConfigFile } from "../package.ts";
import { SECRETS } from "../settings.ts";
import { checkAccount } from "./account.ts";
import { connectToCloudflare } from "./cloudflare-api.ts";
import { hasDeployedSender } from "./email.ts";
import { addressAmong, awaitHealth } from "./health.ts";
import { askAboutEmail } from "./questions.ts";
import { createDatabases, createQueues, findDatabases, holdsData, migrateDatabases, queueNames } from "./resources.ts";
import { chooseSecrets, missingSecrets } from "./secrets.ts";
import { isInteractive, Wrangler } from "./wrangler.ts";

interface Options {
  email?: string;
  emailFrom?: string;
  set?: Record<string, string>;
  config?: string;
  state: string;
  healthTimeout: number;
  dryRun?: boolean;
}

/** `hookline deploy`. Each step looks before it acts, so a run that stopped anywhere can be repeated. */
export async function deploy(options: Options) {
  // An orderly exit ends wrangler and removes the temporary copy of the secrets.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(130));
  const config = deployableConfig(options.config ?? defaultConfigFile);
  warnOfMissingObjects(config);
  const wrangler = new Wrangler(config);
  const vars = { ...options.set };
  if (options.email) vars.OPERATOR_EMAIL = options.email;
  if (options.emailFrom) vars.EMAIL_FROM = options.emailFrom;

  if (options.dryRun) {
    wrangler.configure({}, vars, { sendsEmail: Boolean(vars.EMAIL_FROM ?? config.vars.EMAIL_FROM) });
    await wrangler.show("deploy", "--dry-run");
    return console.log(plan(config));
  }

  const existing = await findDatabases(wrangler);
  const api = await connectToCloudflare(wrangler);
  await checkAccount(api);
  const missing = await missingSecrets(wrangler);
  const isFirst = missing.includes("ENCRYPTION_KEY");
  if (isFirst && isInteractive()) Object.assign(vars, await askAboutEmail({ ...config.vars, ...vars }));
  const settings = { ...config.vars, ...vars };
  // A setting that this run does not name is kept from the last.
  const sendsEmail =
    "EMAIL_FROM" in settings ? Boolean(settings.EMAIL_FROM) : await hasDeployedSender(api, config.name ?? "");
  const deploymentId = randomUUID();

  await createQueues(wrangler);
  const databases = await createDatabases(wrangler, existing);
  wrangler.configure(databases, { ...vars, DEPLOYMENT_ID: deploymentId }, { sendsEmail });
  // Named after the database, so that deployments to two accounts never share a secret.
  const secretsFile = resolve(options.state, `deployed-${databases.DB}.json`);
  const secrets = await chooseSecrets(missing, secretsFile, async () => "DB" in existing && holdsData(wrangler));
  // Before the upload, so that new code never meets an old schema.
  await migrateDatabases(wrangler);
  const targets = await wrangler.deploy(secrets);

  const generated = Object.keys(secrets).filter((name) => !process.env[name]);
  if (generated.length > 0) {
    console.log(
      `\nKeep a copy of ${secretsFile}.\nIt holds ${generated.join(" and ")}, which Cloudflare cannot show again.`,
    );
  }
  if (isFirst && !sendsEmail) {
    console.log("\nNo warnings will be emailed until you deploy with --email and --email-from.");
  }
  const address = settings.PUBLIC_URL ? String(settings.PUBLIC_URL) : addressAmong(targets);
  if (!address) return console.log("\nDeployed. Health was not checked: give the address with --set PUBLIC_URL=…");
  await awaitHealth(address, options.healthTimeout, deploymentId);
  console.log(`\nHookline is running at ${address}`);
  if (generated.includes("ADMIN_TOKEN")) console.log(`Sign in: ${new URL(`/#token=${secrets.ADMIN_TOKEN}`, address)}`);
}

function deployableConfig(file: string): Config {
  if (process.env.CLOUDFLARE_ENV)
    throw new Failure("Unset CLOUDFLARE_ENV, and give each deployment its own --config file.");
  const config = readConfig(file);
  const unnamed = config.d1_databases.find(({ database_name }) => !database_name);
  if (unnamed) throw new Failure(`The database ${unnamed.binding} needs a database_name in ${file}.`);
  // Cloudflare's build service renames the upload, and we must look for secrets under that same name.
  return { ...config, name: process.env.WRANGLER_CI_OVERRIDE_NAME ?? config.name };
}

function plan(config: Config) {
  return `
Nothing was changed. Without --dry-run, this would:
  check that the account has         a workers.dev subdomain, R2 and Queues
  create, if missing, the queues     ${queueNames(config).join(", ")}
  create, if missing, and migrate    ${config.d1_databases.map(({ database_name }) => database_name).join(", ")}
  create, if missing, the buckets    ${config.r2_buckets.map(({ bucket_name }) => bucket_name).join(", ")}
  generate, if the Worker lacks them ${SECRETS.join(", ")}
  upload the Worker ${config.name} and check its health`;
}
