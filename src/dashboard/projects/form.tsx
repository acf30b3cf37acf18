import { Plus } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { byProject } from "../data/catalogues.ts";
import { bodyOf, client } from "../data/client.ts";
import type { PolicySetting, Project } from "../data/types.ts";
import { PolicyEditor } from "../policies/editor.tsx";
import { withoutRetention } from "../policies/summary.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Disclosure, Input, Select } from "../ui/field.tsx";
import { Form, type Values } from "../ui/form.tsx";
import { splitList } from "../ui/format.ts";
import { MetadataEditor, readMetadata } from "../ui/metadata.tsx";
import { useShortening, withRetention } from "./retention.tsx";

export const ENVELOPES: Record<Project["envelope"], string> = {
  event: '{"event_id", "type", "timestamp", "payload"}',
  standard: '{"type", "timestamp", "data"}',
  none: "The payload alone",
};

export function ProjectForm({ project, onCreated }: { project?: Project; onCreated?(project: Project): void }) {
  const [opened] = useState(project);
  const [chosen, setChosen] = useState<PolicySetting | null>(null);
  const shown = chosen ?? withoutRetention(opened?.policy ?? "standard");
  const shortening = useShortening();

  /** Names the retention only if the user has changed it. Without that, the API keeps it. */
  async function readPolicy(days: number | null) {
    if (days === null || days === opened?.effective_policy.retention_days) return chosen ?? undefined;
    if (!opened) return withRetention(shown, days);
    const current = await bodyOf(client.GET("/v1/projects/{project}", byProject(opened.id)));
    if (days < current.effective_policy.retention_days) await shortening.confirm(opened.id, days);
    return withRetention(chosen ?? current.policy, days);
  }

  async function save(values: Values) {
    const body = {
      name: values.optional("name"),
      uid: values.optional("uid"),
      notify_email: values.optional("notify_email"),
      envelope: values.text("envelope") as Project["envelope"],
      redact: splitList(values.text("redact")),
      metadata: readMetadata(values, opened?.metadata),
      policy: await readPolicy(values.number("policy.retention_days")),
    };
    if (project) return client.PATCH("/v1/projects/{project}", { ...byProject(project.id), body });
    const created = await bodyOf(client.POST("/v1/projects", { ...values.once, body }));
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
      <PolicyEditor value={shown} onChange={setChosen} />
      <Input
        name="policy.retention_days"
        label="Days to keep the log"
        type="number"
        min={1}
        max={365}
        required={Boolean(opened)}
        optional={!opened}
        help={!opened && "30 unless given, or 14 with the Brief policy."}
        defaultValue={opened?.effective_policy.retention_days}
      />
      {shortening.dialog}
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
      <Disclosure title="More options">
        <MetadataEditor initial={opened?.metadata} />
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
