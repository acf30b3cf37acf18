import { Plus, X } from "lucide-react";
import { useState } from "react";
import { ApiError } from "../data/error.ts";
import { Button } from "../ui/button.tsx";
import { Group } from "../ui/field.tsx";
import type { Values } from "../ui/form.tsx";

export function readHeaders(values: Values) {
  const texts = values.all("header_value");
  const pairs = values.all("header_name").map((name, index) => [name.trim(), texts[index] ?? ""] as const);
  const filled = pairs.filter(([name, value]) => name || value);
  const headers = Object.fromEntries(filled);
  if (Object.keys(headers).length === filled.length) return headers;
  throw new ApiError("A header is given twice.", { field: "custom_headers" });
}

export function HeaderEditor({ initial }: { initial: Record<string, string> }) {
  const [rows, setRows] = useState(Object.entries(initial).map(([name, value], key) => ({ name, value, key })));
  const add = () => setRows([...rows, { name: "", value: "", key: (rows.at(-1)?.key ?? 0) + 1 }]);
  return (
    <Group name="custom_headers" label="Custom headers" help="Sent with every request. Values are masked once saved.">
      {rows.map((row) => (
        <div key={row.key} className="inline-fields">
          <input name="header_name" aria-label="Header name" placeholder="Name" defaultValue={row.name} />
          <input
            name="header_value"
            aria-label="Header value"
            placeholder="Value"
            autoComplete="off"
            defaultValue={row.value}
          />
          <Button
            variant="quiet"
            icon={X}
            label="Remove header"
            onClick={() => setRows(rows.filter((x) => x !== row))}
          />
        </div>
      ))}
      <div>
        <Button small icon={Plus} onClick={add}>
          Add header
        </Button>
      </div>
    </Group>
  );
}
