import { Plus } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { byProject } from "../data/catalogues.ts";
import { bodyOf, client } from "../data/client.ts";
import type { PolicySetting, Project } from "../data/types.ts";
import { PolicyEditor } from "../policies/editor.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Disclosure, Input, Select } from "../ui/field.tsx";
import { Form, type Values } from "../ui/form.tsx";
import { splitList } from "../ui/format.ts";

export const ENVELOPES: Record<Project["envelope"], string> = {
  event: '{"event_id", "type", "timestamp", "payload"}',
  standard: '{"type", "timestamp", "data"}',
  none: "The payload alone",
};

export function ProjectForm({ project, onCreated }: { project?: Project; onCreated?(project: Project): void }) {
  const [policy, setPolicy] = useState<PolicySetting | null>(project?.policy ?? "standard");
  async function save(values: Values) {
    const body = {
      name: values.optional("name"),
      uid: values.optional("uid"),
      notify_email: values.optional("notify_email"),
      envelope: values.text("envelope") as Project["envelope"],
      redact: splitList(values.text("redact")),
      policy: policy ?? undefined,
    };
    if (project) return client.PATCH("/v1/projects/{project}", { ...byProject(project.id), body });
    const created = await bodyOf(client.POST("/v1/projects", { body }));
    onCreated?.(created);
  }

  return (
    <Form submit={project ? "Save" : "Create project"} done={project ? "Project saved" : "Project created"} run={save}>
      <div className="fields">
        <Input name="name" label="Name" required={!project} defaultValue={project?.name ?? ""} />
        <Input
          name="uid"
          label="Your id for it"
          optional
          help="Works wherever the project's id does."
          defaultValue={project?.uid ?? ""}
        />
      </div>
      <Input
        name="notify_email"
        label="Email for warnings"
        type="email"
        optional
        help="Told when an endpoint is failing, and when it is switched off."
        defaultValue={project?.notify_email ?? ""}
      />
      <PolicyEditor value={policy} onChange={setPolicy} />
      <Disclosure title="Body and redaction" open={Boolean(project)}>
        <Select
          name="envelope"
          label="Envelope"
          options={Object.entries(ENVELOPES).map(([name, shape]): [string, string] => [name, `${name}: ${shape}`])}
          defaultValue={project?.envelope}
        />
        <Input
          name="redact"
          label="Redacted members"
          optional
          placeholder="ip, user_agent"
          help="Removed from published payloads, at any depth, before anything is stored."
          defaultValue={project?.redact.join(", ")}
        />
      </Disclosure>
    </Form>
  );
}

export function AddProject({ stay }: { stay?: boolean }) {
  const [, navigate] = useLocation();
  return (
    <DialogButton variant="primary" icon={Plus} text="New project" shape="wide">
      <ProjectForm onCreated={({ id }) => stay || navigate(`/projects/${id}`)} />
    </DialogButton>
  );
}
