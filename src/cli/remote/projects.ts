import type { Hookline, Project } from "../../client/index.ts";
import { connect, type RemoteOptions } from "./connect.ts";
import { type DeleteOptions, deleteIfSure, type ListOptions, pageSize, show, showList } from "./show.ts";

type Fields = NonNullable<Parameters<Hookline["projects"]["create"]>[0]>;

const summary = ({ effective_policy: _, ...project }: Project) => project;

export const list = (options: ListOptions) =>
  showList(options, connect(options).projects.list({ limit: pageSize(options) }), "projects", {
    ID: (project) => project.id,
    UID: (project) => project.uid,
    NAME: (project) => project.name,
    CREATED: (project) => project.created_at,
  });

export async function create(uid: string, options: RemoteOptions & Fields) {
  const { name, envelope, policy, redact } = options;
  const project = await connect(options).projects.create({ uid, name, envelope, policy, redact });
  show(options, project, summary(project));
}

export async function get(id: string, options: RemoteOptions) {
  const project = await connect(options).projects.get(id);
  show(options, project, summary(project));
}

export async function remove(reference: string, options: DeleteOptions) {
  const { projects } = connect(options);
  const { id, uid } = await projects.get(reference);
  await deleteIfSure(options, id, `the project ${uid ?? id} with its endpoints and sources`, () => projects.delete(id));
}
