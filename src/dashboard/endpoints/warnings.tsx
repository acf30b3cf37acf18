import { Notice } from "../ui/notice.tsx";

export const Warnings = ({ of = [] }: { of?: string[] }) =>
  of.length > 0 && (
    <Notice tone="warn" title="This may not work as you mean it to">
      {of.map((warning) => (
        <p key={warning} className="wrap">
          {warning}
        </p>
      ))}
    </Notice>
  );
