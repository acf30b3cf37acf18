import { useState } from "react";
import { useEventTypes } from "../data/catalogues.ts";
import { Input, TextArea } from "../ui/field.tsx";
import { Suggestions } from "../ui/filters.tsx";

export function TypeSuggestions({ id }: { id: string }) {
  const catalogue = useEventTypes().data ?? [];
  return (
    <Suggestions id={id} of={catalogue.map(({ type, description }): [string, string] => [type, description ?? ""])} />
  );
}

/** A `type` and a `payload`, which is the type's example until it is edited. */
export function EventFields({ optional }: { optional?: boolean }) {
  const [type, setType] = useState("");
  const [edited, setEdited] = useState<string>();
  const example = useEventTypes().data?.find((each) => each.type === type.trim())?.example_text;
  const need = { optional, required: !optional };
  return (
    <>
      <Input
        name="type"
        label="Event type"
        list="event-types"
        placeholder={optional ? "A plain test event" : "invoice.paid"}
        onChange={({ target }) => setType(target.value)}
        {...need}
      />
      <TypeSuggestions id="event-types" />
      <TextArea
        name="payload"
        label="Payload"
        placeholder="Any JSON"
        value={edited ?? example ?? (optional ? "" : '{"hello": "world"}')}
        onChange={({ target }) => setEdited(target.value)}
        {...need}
      />
    </>
  );
}
