/** Words from the API, in which `backticks` mark code. */
export function Prose({ text }: { text: string }) {
  const parts = text.split("`").map((part, index) => ({ part, index }));
  return parts.map(({ part, index }) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}
