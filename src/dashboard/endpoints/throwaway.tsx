import { IS_PORTAL } from "../data/session.ts";
import { Snippet } from "../ui/code.tsx";

const RECEIVER = `node -e 'http.createServer((request, response) => {
  console.log(request.headers);
  request.on("data", (part) => console.log(String(part)));
  request.on("end", () => response.end());
}).listen(3000, "127.0.0.1")'`;

const IS_LOCAL = ["127.0.0.1", "localhost"].includes(location.hostname);

/** Ways to see webhooks arrive before there is anything to receive them. */
export function Throwaway({ project }: { project?: string }) {
  const listen = `npx hookline listen --project ${project || "PROJECT"}`;
  return (
    <>
      {/* Listening takes an operator's token. */}
      {!IS_PORTAL && (
        <Snippet
          title="Print webhooks in your terminal, with no URL at all"
          code={IS_LOCAL ? listen : `HOOKLINE_URL=${location.origin} HOOKLINE_TOKEN=YOUR_TOKEN \\\n  ${listen}`}
        />
      )}
      <Snippet title="A receiver that prints each request and answers 200" code={RECEIVER} />
      <p className="field-help">
        Its URL is <code>http://127.0.0.1:3000</code>
        {IS_LOCAL ? "." : ". Put a tunnel in front of it, and enter the tunnel's https address."}
      </p>
    </>
  );
}
