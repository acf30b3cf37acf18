import { type Command, Option } from "commander";
import { examples, listCommand, parseList, remoteCommand } from "./flags.ts";

const work = () => import("../remote/projects.ts");

export function projects(program: Command) {
  const group = program
    .command("projects")
    .description("list, create and delete projects")
    .addHelpText("afterAll", examples("hookline projects create demo", "hookline projects list --json"));

  listCommand(group, "list", "list projects", true).action(async (options) => (await work()).list(options));
  remoteCommand(group, "create <uid>", "create a project; its uid works wherever its id does")
    .option("--name <name>", "for people")
    .addOption(new Option("--envelope <shape>", "what wraps each payload").choices(["event", "standard", "none"]))
    .option("--policy <preset>", "standard, persistent or brief")
    .option("--redact <names>", "members to remove from payloads", parseList)
    .action(async (uid, options) => (await work()).create(uid, options));
  remoteCommand(group, "get <project>", "show a project").action(async (id, options) =>
    (await work()).get(id, options),
  );
  remoteCommand(group, "delete <project>", "delete a project with its endpoints and sources")
    .option("-y, --yes", "do not ask")
    .action(async (id, options) => (await work()).remove(id, options));
}
