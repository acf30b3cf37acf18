import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

export interface ButtonProps extends ComponentProps<"button"> {
  icon?: LucideIcon;
  variant?: "primary" | "danger" | "quiet";
  small?: boolean;
  busy?: boolean;
  /** The name of a button that shows only its icon. */
  label?: string;
}

export function Button({ icon, variant, small, busy, label, children, onClick, ...rest }: ButtonProps) {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      className={["button", variant, small && "small", label && "icon-only"].filter(Boolean).join(" ")}
      aria-label={label}
      title={label}
      // Not `disabled`, which would drop the keyboard's focus.
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon className={busy ? "spin" : undefined} />}
      {children}
    </button>
  );
}
