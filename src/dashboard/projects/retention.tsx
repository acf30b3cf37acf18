import { useState } from "react";
import { bodyOf, client } from "../data/client.ts";
import { ApiError } from "../data/error.ts";
import type { PolicySetting, Schemas } from "../data/types.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Form } from "../ui/form.tsx";
import { plural } from "../ui/format.ts";

export const withRetention = (setting: PolicySetting, retention_days: number): PolicySetting => ({
  ...(typeof setting === "string" ? { preset: setting } : setting),
  retention_days,
});

type Question = Schemas["ExpiringMessages"] & { days: number; answer(isSure: boolean): void };

/** `confirm` throws unless the user agrees, in `dialog`, to lose the messages that a shorter retention removes. */
export function useShortening() {
  const [question, setQuestion] = useState<Question>();
  async function confirm(project: string, days: number) {
    const params = { path: { project }, query: { retention_days: days } };
    const expiring = await bodyOf(client.GET("/v1/projects/{project}/expiring", { params }));
    const isSure = await new Promise((answer) => setQuestion({ ...expiring, days, answer }));
    setQuestion(undefined);
    if (!isSure) throw new ApiError("Nothing was saved.", { field: "policy.retention_days" });
  }
  const dialog = question && (
    <Dialog title={`Keep the log for only ${plural(question.days, "day")}?`} onClose={() => question.answer(false)}>
      <Form danger submit="Shorten and save" run={async () => question.answer(true)}>
        <p>
          <b>
            {question.has_more && "More than "}
            {plural(question.count, "message")}
          </b>{" "}
          will be deleted within minutes, held deliveries included, or as soon as no retry is waiting. This cannot be
          undone.
        </p>
      </Form>
    </Dialog>
  );
  return { confirm, dialog };
}
