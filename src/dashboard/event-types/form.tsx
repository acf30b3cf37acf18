import { useEventTypes } from "../data/catalogues.ts";
import { client } from "../data/client.ts";
import { ApiError } from "../data/error.ts";
import { withJsonText } from "../data/json-body.ts";
import type { EventType } from "../data/types.ts";
import { Input, TextArea } from "../ui/field.tsx";
import { Form, type Values } from "../ui/form.tsx";

export const schemaText = (entry?: EventType) => (entry?.schema == null ? "" : JSON.stringify(entry.schema, null, 2));

export function EventTypeForm({ entry }: { entry?: EventType }) {
  const catalogue = useEventTypes().data;
  function save(values: Values) {
    const type = entry?.type ?? values.text("type");
    if (!entry && catalogue?.some((each) => each.type === type)) {
      throw new ApiError("This type is in the catalogue already. Edit it there.", { field: "type" });
    }
    return client.PUT("/v1/event-types/{type}", {
      params: { path: { type } },
      body: { description: values.optional("description") },
      ...withJsonText({ schema: values.text("schema"), example: values.text("example") }),
    });
  }
  return (
    <Form submit="Save" done="Event type saved" run={save}>
      {!entry && <Input name="type" label="Name" required placeholder="invoice.paid" />}
      <Input name="description" label="Description" optional defaultValue={entry?.description ?? ""} />
      <TextArea
        name="example"
        label="Example"
        optional
        help="Shown to customers, and sent as the payload of a test."
        defaultValue={entry?.example_text ?? ""}
      />
      <TextArea
        name="schema"
        label="JSON Schema"
        optional
        help="Once set, a message of this type that does not match is refused."
        defaultValue={schemaText(entry)}
      />
    </Form>
  );
}
