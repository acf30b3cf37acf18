import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { freePort } from "../../src/cli/local/port.ts";
import { root, scratch } from "../support/files.ts";
import { launch, serve } from "../support/process.ts";

const read = (page) => readFileSync(join(root, page), "utf8");

test("the README's commands end with a verified delivery and a verified relay", async () => {
  const [first, ...pasted] = [...read("README.md").matchAll(/```sh\n(.*?)```/gs)].map(([, commands]) => commands);
  expect(first).toMatch(/^npm start.*\nnpm test/);
  // A folder that looks like the checkout, so that the commands find a `.hookline` of their own.
  const cwd = scratch();
  for (const name of ["package.json", "src", "docs"]) symlinkSync(join(root, name), join(cwd, name));
  const server = await serve(["npm", "start", "--", "--port", "0", "--state", join(cwd, ".hookline")]);
  const port = String(await freePort(0));
  const script = pasted.join("").replaceAll("http://127.0.0.1:8787", server.url).replaceAll(":3000", `:${port}`);

  const env = { PORT: port };
  const terminal = launch(["bash", "-ec", `${script}wait`], { cwd, env });

  await terminal.printed(
    /verified msg_\w+ {"event_id":"[\w-]+","type":"invoice.paid","timestamp":\d+,"payload":{"invoice":42}}/,
  );
  await terminal.printed(/verified msg_\w+ {.*"invoice.created"/);
}, 120_000);

test("every link between the manual's pages leads to a page and a heading", () => {
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const pages = [
    "README.md",
    ...readdirSync(join(root, "docs"))
      .filter((name) => name.endsWith(".md"))
      .map((name) => `docs/${name}`),
  ];
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(root, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
