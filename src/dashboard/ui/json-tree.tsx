import type { Node } from "jsonc-parser";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { number, plural } from "./format.ts";

const CHILDREN_AT_ONCE = 100;
const LONGEST_VALUE = 2000;
const DEEPEST_OPEN = 8;
/** About how many characters are laid out before anything is clicked. */
const BUDGET = 20_000;

interface Props {
  /** Every name and value is cut from this text, so numbers and escapes appear as they were written. */
  text: string;
  node: Node;
  depth?: number;
  budget?: number;
  comma?: boolean;
}

const slice = (text: string, node: Node) => text.slice(node.offset, node.offset + node.length);

function Token({ text, kind }: { text: string; kind: string }) {
  const [whole, setWhole] = useState(false);
  const hidden = whole ? 0 : text.length - LONGEST_VALUE;
  return (
    <span className={`token-${kind}`}>
      {hidden > 0 ? text.slice(0, LONGEST_VALUE) : text}
      {hidden > 0 && (
        <button type="button" className="json-more" onClick={() => setWhole(true)}>
          {number(hidden)} more characters
        </button>
      )}
    </span>
  );
}

export function JsonTree({ text, node: member, depth = 0, budget = BUDGET, comma }: Props) {
  const [name, node = member] = member.type === "property" ? (member.children ?? []) : [];
  const [open, setOpen] = useState(depth < DEEPEST_OPEN && (node.length <= budget || budget >= BUDGET / 10));
  const [shown, setShown] = useState(CHILDREN_AT_ONCE);
  const children = node.children ?? [];
  const end = comma && ",";
  const label = name && (
    <>
      <Token text={slice(text, name)} kind="name" />
      {": "}
    </>
  );

  if (children.length === 0) {
    return (
      <div className="json-line">
        {label}
        <Token text={slice(text, node)} kind={node.type} />
        {end}
      </div>
    );
  }

  const [opening, closing] = node.type === "array" ? "[]" : "{}";
  const size = plural(children.length, node.type === "array" ? "item" : "field");
  const share = node.length <= budget ? budget : budget / Math.min(children.length, CHILDREN_AT_ONCE);
  return (
    <div className="json-line">
      <button
        type="button"
        className="json-toggle"
        aria-expanded={open}
        aria-label={name ? String(name.value).slice(0, 100) || size : size}
        onClick={() => setOpen(!open)}
      >
        <ChevronRight />
      </button>
      {label}
      {opening}
      {open ? (
        <div className="json-children">
          {children.slice(0, shown).map((child, index) => (
            <JsonTree
              key={child.offset}
              text={text}
              node={child}
              depth={depth + 1}
              budget={share}
              comma={index < children.length - 1}
            />
          ))}
          {children.length > shown && (
            <button type="button" className="json-more" onClick={() => setShown(shown + CHILDREN_AT_ONCE)}>
              {number(children.length - shown)} more
            </button>
          )}
        </div>
      ) : (
        <span className="token-comment"> {size} </span>
      )}
      {closing}
      {end}
    </div>
  );
}
