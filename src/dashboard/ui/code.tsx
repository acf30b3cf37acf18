import type { ReactNode } from "react";
import { CopyButton } from "./copy.tsx";

/** Text as it is, in a box that the keyboard can scroll. */
export function Pre({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus
    <pre className="code-text" tabIndex={0}>
      {children}
    </pre>
  );
}

export function CodeFrame({ title, tools, children }: { title: ReactNode; tools: ReactNode; children: ReactNode }) {
  return (
    <div className="code">
      <div className="code-bar">
        <div>{title}</div>
        <div className="row tight">{tools}</div>
      </div>
      {children}
    </div>
  );
}

const TOKEN = /("(?:[^"\\\n]|\\.)*"|'[^']*')|((?:^|(?<=\s))(?:\/\/|#) .*)/gm;

/** Code of ours for the reader to paste, with its strings and comments set off. */
export function Snippet({ title, code }: { title: ReactNode; code: string }) {
  const parts = code.split(TOKEN).map((text, index) => ({ text, index, kind: ["", "string", "comment"][index % 3] }));
  return (
    <CodeFrame title={title} tools={<CopyButton text={code} what="code" />}>
      <Pre>
        {parts.map(({ text, index, kind }) =>
          text && kind ? (
            <span key={index} className={`token-${kind}`}>
              {text}
            </span>
          ) : (
            text
          ),
        )}
      </Pre>
    </CodeFrame>
  );
}
