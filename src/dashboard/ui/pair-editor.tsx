import { Plus, X } from "lucide-react";
import { useState } from "react";
import { ApiError } from "../data/error.ts";
import { Button } from "./button.tsx";
import { Group } from "./field.tsx";
import type { Values } from "./form.tsx";

export const MASK = "********";

export function readPairs(values: Values, field: string): Record<string, string> {
  const filled = (JSON.parse(values.text(field)) as [string, string][]).filter(([name, value]) => name || value);
  const pairs = Object.fromEntries(filled);
  if (Object.keys(pairs).length === filled.length) return pairs;
  throw new ApiError("A name is given twice.", { field });
}

interface Props {
  name: string;
  label: string;
  help: string;
  /** What one pair is called, as in "Header". */
  noun: string;
  initial: Record<string, string>;
  /** A masked value no longer stands for the stored one, and has to be typed again. */
  refusesMasks?: boolean;
}

/** Names with their values. They reach the form as JSON, since an input would drop a stored value's line breaks. */
export function PairEditor({ noun, initial, refusesMasks, ...group }: Props) {
  const [rows, setRows] = useState(Object.entries(initial).map(([name, value], key) => ({ name, value, key })));
  const add = () => setRows([...rows, { name: "", value: "", key: (rows.at(-1)?.key ?? 0) + 1 }]);
  const change = (key: number, to: object) => setRows(rows.map((row) => (row.key === key ? { ...row, ...to } : row)));
  return (
    <Group {...group}>
      {rows.map(({ name, value, key }) => {
        const isMissing = refusesMasks && value === MASK;
        return (
          <div key={key} className="inline-fields">
            <input
              aria-label={`${noun} name`}
              placeholder="Name"
              defaultValue={name}
              onChange={({ target }) => change(key, { name: target.value.trim() })}
            />
            <input
              aria-label={`${noun} value`}
              placeholder={isMissing ? "Enter it again" : "Value"}
              autoComplete="off"
              required={isMissing}
              value={isMissing ? "" : value}
              // A mask is replaced whole, never edited.
              onFocus={({ target }) => value === MASK && target.select()}
              onChange={({ target }) => change(key, { value: target.value })}
            />
            <Button
              variant="quiet"
              icon={X}
              label={`Remove ${noun.toLowerCase()}`}
              onClick={() => setRows(rows.filter((row) => row.key !== key))}
            />
          </div>
        );
      })}
      <div>
        <Button small icon={Plus} onClick={add}>
          Add {noun.toLowerCase()}
        </Button>
      </div>
      <input type="hidden" name={group.name} value={JSON.stringify(rows.map(({ name, value }) => [name, value]))} />
    </Group>
  );
}
