interface Props<Value extends string> {
  label: string;
  value: Value;
  options: Record<Value, string>;
  onChange(value: NoInfer<Value>): void;
}

/** A choice among a few views. */
export function Segments<Value extends string>({ label, value, options, onChange }: Props<Value>) {
  return (
    <fieldset className="segments" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {options[option]}
        </button>
      ))}
    </fieldset>
  );
}
