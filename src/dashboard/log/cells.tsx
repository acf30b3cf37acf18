import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation, useSearch } from "wouter";
import { byId, client } from "../data/client.ts";
import { ActionButton } from "../ui/action.tsx";

/** Opens the message in the drawer, over the screen and the filters that it was found by. */
export function MessageLink({ id, children }: { id: string; children: ReactNode }) {
  const [path] = useLocation();
  // Followed for its changes only: it gives the query decoded, which cannot be parsed again.
  useSearch();
  const params = new URLSearchParams(location.search);
  params.set("message", id);
  return (
    <Link href={`${path}?${params}`} className="row-link clip">
      {children}
    </Link>
  );
}

export function MessageCell({ id, type, event_id }: { id: string; type: string; event_id: string | null }) {
  return (
    <>
      <MessageLink id={id}>{type}</MessageLink>
      <code className="clip muted small">{event_id}</code>
    </>
  );
}

interface ResendProps {
  message: string;
  /** Every endpoint of the message unless given. */
  endpoint?: string | null;
  iconOnly?: boolean;
}

export function Resend({ message, endpoint, iconOnly }: ResendProps) {
  const body = { endpoint_id: endpoint ?? undefined };
  return (
    <ActionButton
      small
      icon={RotateCw}
      done="Sending again"
      run={() => client.POST("/v1/messages/{id}/retry", { ...byId(message), body })}
      {...(iconOnly ? { variant: "quiet", label: "Send again" } : { children: "Send again" })}
    />
  );
}
