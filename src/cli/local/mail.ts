import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Request, Response } from "miniflare";

type Email = { from: string; to: string; subject: string; text: string };

/** A Worker whose `Mailer` stands in for the email binding. Miniflare's own keeps only the text, and only until exit. */
export function mailWorker(directory: string, output: NodeJS.WritableStream) {
  async function deliver(request: Request) {
    const { from, to, subject, text } = (await request.json()) as Email;
    const messageId = `${new Date().toISOString().replaceAll(":", "-")}-${randomUUID().slice(0, 8)}`;
    const file = join(directory, `${messageId}.txt`);
    const email = `From: ${from}\nTo: ${to}\nSubject: ${subject}\n\n${text}\n`;
    await mkdir(directory, { recursive: true });
    await writeFile(file, email);
    output.write(`\nEmail saved as ${file}\n${email.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD")}\n`);
    return Response.json({ messageId });
  }

  return {
    name: "local-mail",
    modules: true,
    script: `
      import { WorkerEntrypoint } from "cloudflare:workers";
      export class Mailer extends WorkerEntrypoint {
        async send(email) {
          const response = await this.env.DELIVER.fetch("http://mail/", { method: "POST", body: JSON.stringify(email) });
          return response.json();
        }
      }
      export default {};`,
    compatibilityDate: "2026-04-26",
    serviceBindings: { DELIVER: deliver },
  };
}
