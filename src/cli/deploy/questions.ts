import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import { isEmail } from "../settings.ts";

/** Asks for the email settings that `known` lacks. */
export async function askAboutEmail(known: Record<string, unknown>) {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  terminal.on("SIGINT", () => process.exit(130));
  const closed = once(terminal, "close").then(() => "");
  const answers: Record<string, string> = {};

  async function ask(name: string, question: string): Promise<boolean> {
    if (known[name]) return true;
    // Ctrl-D skips the question, like an empty answer.
    const answer = (
      await Promise.race([terminal.question(`${question} (Enter to skip) `).catch(() => ""), closed])
    ).trim();
    if (!answer) return false;
    if (!isEmail(answer)) return ask(name, "That is not an email address. Try again:");
    answers[name] = answer;
    return true;
  }

  if (await ask("OPERATOR_EMAIL", "Where should warnings be emailed?")) {
    await ask("EMAIL_FROM", "From which address? Its domain must be set up for email in Cloudflare.");
  }
  terminal.close();
  return answers;
}
