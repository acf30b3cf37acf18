import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { DialogButton } from "./dialog.tsx";
import { Form } from "./form.tsx";

interface Props {
  /** What the button does, as in "Delete endpoint". */
  action: string;
  done: string;
  run(): Promise<unknown>;
  /** The name of a button that shows only its icon. */
  label?: string;
  /** What will be lost. */
  children: ReactNode;
}

/** For what cannot be undone. */
export function ConfirmButton({ action, done, run, label, children }: Props) {
  const look = label ? ({ label, variant: "quiet", small: true } as const) : { text: action };
  return (
    <DialogButton icon={Trash2} heading={`${action}?`} {...look}>
      <Form danger submit={action} done={done} run={run}>
        <p className="wrap">{children}</p>
      </Form>
    </DialogButton>
  );
}
