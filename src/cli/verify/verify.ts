import { EXIT, usageError } from "../exit-codes.ts";
import { Failure } from "../failure.ts";
import { nameOf, parseJson, readBytes, STDIN, textOf } from "../input.ts";
import { connect, type RemoteOptions } from "../remote/connect.ts";
import { attemptsOf } from "../remote/messages.ts";
import { colored, plain, print, printJson } from "../terminal.ts";
import { diagnose } from "./diagnose.ts";

interface Options extends RemoteOptions {
  secret: string;
  body?: string;
  headers?: string;
  header?: Record<string, string>;
  endpoint?: string;
  tolerance: number;
}

const LARGEST_BODY_MIB = 25;
/** Also as `curl -v` and `console.log` write a header. */
const HEADER_LINE = /^[\s<>]*(["']?)([\w-]+)\1\s*:\s*(["']?)(.*?)\3,?$/;

async function readHeaders(file: string): Promise<[string, unknown][]> {
  const text = textOf(await readBytes(file, 1), nameOf(file)).trim();
  if (/^{\s*"/.test(text)) return Object.entries(parseJson(text, nameOf(file)) as object);
  return text.split(/[\r\n]+/).flatMap((line) => {
    const [, , name, , value] = HEADER_LINE.exec(line.trim()) ?? [];
    return name ? [[name, value]] : [];
  });
}

const lowerCased = (headers: [string, unknown][]) =>
  Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), String(value).trim()]));

/** What Hookline sent: the body, and the newest attempt to each endpoint. */
async function fromLog(id: string, options: Options) {
  const { messages } = connect(options);
  const all = await attemptsOf(messages, id);
  const wanted = all.filter(({ endpoint_id }) => !options.endpoint || endpoint_id === options.endpoint);
  const attempts = [...new Map(wanted.reverse().map((attempt) => [attempt.endpoint_id, attempt])).values()];
  if (attempts.length === 0) throw new Failure("The log has no such attempt, so there is no signature to check.");
  return { attempts, body: Buffer.from(await messages.body(id)) };
}

export async function verify(message: string | undefined, options: Options) {
  const bodyFile = options.body ?? (message || process.stdin.isTTY ? undefined : STDIN);
  if (bodyFile === STDIN && options.headers === STDIN) throw usageError("Only one of the two can be standard input.");
  const given = [
    ...(options.headers ? await readHeaders(options.headers) : []),
    ...Object.entries(options.header ?? {}),
  ];
  const hasHeaders = Boolean(options.headers || options.header);
  if (!message && !hasHeaders) throw usageError("Give the request's headers with --headers or -H, or a message's id.");
  const sent = message ? await fromLog(message, options) : undefined;
  const body = bodyFile ? await readBytes(bodyFile, LARGEST_BODY_MIB) : sent?.body;
  if (!body) throw usageError("Give the request's body with --body.");

  const common = { secret: options.secret, body, sentBody: sent?.body, toleranceSeconds: options.tolerance };
  const verdicts = (sent?.attempts ?? [undefined]).map((attempt) =>
    diagnose({
      ...common,
      endpointId: attempt?.endpoint_id ?? options.endpoint,
      headers: lowerCased(attempt && !hasHeaders ? Object.entries(attempt.request_headers) : given),
      // A logged request is judged as of when it was sent.
      nowMs: attempt && !hasHeaders ? Date.parse(attempt.started_at) : Date.now(),
    }),
  );
  // Of a message's endpoints, the secret is meant for the one whose signature it made.
  const { signatureMatches, problems } = verdicts.reduce((best, each) =>
    best.problems.some(({ cause }) => cause === "secret") ? each : best,
  );

  const valid = problems.length === 0;
  if (!valid) process.exitCode = EXIT.failed;
  if (options.json) {
    return printJson({ valid, signature_matches: signatureMatches, problems });
  }
  if (valid) print(`${colored("green", "Valid.")} The signature matches, and the timestamp is in time.`);
  else print(`${colored("red", "Not valid.")} The signature ${signatureMatches ? "matches, but:" : "does not match."}`);
  for (const problem of problems) print(`  ${plain(problem.message)}`);
  if (signatureMatches && !/^wh(sec|pk)_/.test(options.secret)) {
    print("This is the secret as plain text. A Standard Webhooks library needs its whsec_ form instead.");
  }
}
