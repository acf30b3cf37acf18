export const whole = (value) => Math.round(value).toLocaleString("en");
export const fixed = (value, digits = 1) => value.toFixed(digits);

/** A row of the results: what was seen, the figure that the target is about, and whether it holds. */
export const atLeast = (measure, seen, value, target, unit = "x") =>
  row(measure, seen, value, "≥", target, unit, value >= target);
export const atMost = (measure, seen, value, target, unit = "x") =>
  row(measure, seen, value, "≤", target, unit, value <= target);
export const untargeted = (measure, seen) => [measure, seen, "", "", ""];

const FORMS = {
  x: (value) => `${fixed(value, 2)}x`,
  "%": (value) => `${Math.round(value * 100)}%`,
  $: (value) => `$${Math.round(value)}`,
  "": (value) => String(Number(fixed(value, 2))),
};

function row(measure, seen, value, relation, target, unit, holds) {
  const form = FORMS[unit];
  return [measure, seen, form(value), `${relation} ${form(target)}`, holds ? "holds" : "MISSED"];
}

export const HEADINGS = ["Measure", "Seen", "Result", "Target", ""];

export const markdownRow = (cells) => `| ${cells.join(" | ")} |`;
export const markdownHead = (cells) => `${markdownRow(cells)}\n${markdownRow(cells.map(() => "---"))}`;
