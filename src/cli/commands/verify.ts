import { type Command, Option } from "commander";
import { examples, parseDuration, parseHeader, remoteCommand } from "./flags.ts";

export function verify(program: Command) {
  remoteCommand(program, "verify", "check a webhook's signature, and say why it fails")
    .argument("[message]", "take the headers and the body from the log; without it, no server is needed")
    .addOption(
      new Option("--secret <secret>", "as your receiver has it: text, whsec_… or whpk_…")
        .env("HOOKLINE_WEBHOOK_SECRET")
        .makeOptionMandatory(),
    )
    .option("--body <file>", "the body as it was received; - is standard input")
    .option("--headers <file>", 'the headers, as "Name: value" lines or a JSON object')
    .option("-H, --header <header>", 'one header, as "Name: value" (repeatable)', parseHeader)
    .option("--endpoint <id>", "which endpoint got it; a whpk_ key needs this")
    .option("--tolerance <length>", "how far the timestamp may be from now", parseDuration, 300)
    .addHelpText(
      "after",
      examples(
        "hookline verify --secret whsec_… --headers headers.txt --body body.json",
        "hookline verify msg_… --secret whsec_… --body received.json",
      ),
    )
    .action(async (message, options) => (await import("../verify/verify.ts")).verify(message, options));
}
