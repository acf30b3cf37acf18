import { Link2Off, ScrollText, Tags, TimerOff, Webhook } from "lucide-react";
import { useLayoutEffect } from "react";
import { Redirect, Route, Router } from "wouter";
import { projectLabel } from "../data/catalogues.ts";
import { refusal, token, useCanWrite, useMe } from "../data/session.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/page.tsx";
import { productName } from "../ui/product.ts";
import { Empty } from "../ui/states.tsx";
import { Brand } from "./brand.tsx";
import { Nav, Screens, type Section, SignedIn, SkipLink } from "./frame.tsx";
import { applyBrandColor, imposed, ThemeButton } from "./theme.tsx";

const SECTIONS: Section[] = [
  ["/endpoints", "Endpoints", Webhook],
  ["/log", "Log", ScrollText],
  ["/event-types", "Event types", Tags],
];

function Closed() {
  const hasExpired = refusal.useValue() === "auth.token_expired";
  const title = hasExpired ? "This link has expired" : "This link is not valid";
  return (
    <main className="gate">
      <title>{title}</title>
      <h1 className="visually-hidden">Webhooks</h1>
      <Card>
        <Empty icon={hasExpired ? TimerOff : Link2Off} title={title}>
          Go back to where you found it and open a new one. Your endpoints are not affected.
        </Empty>
      </Card>
    </main>
  );
}

function CustomerScreens({ project }: { project: string }) {
  const me = useMe();
  const { logo, color } = me.brand;
  useLayoutEffect(() => {
    if (color) applyBrandColor(color);
  }, [color]);
  return (
    <div className="portal">
      <header className="topbar">
        <div>
          <SkipLink />
          <Brand name={productName(me)} logo={logo} />
          <Nav sections={SECTIONS} />
          <div className="row">
            <span className="muted wrap">{project}</span>
            {!useCanWrite() && <Badge tone="plain">Read-only</Badge>}
            <ThemeButton />
          </div>
        </div>
      </header>
      <Screens>
        <Route path="/">
          <Redirect to={`/endpoints${location.search}`} replace />
        </Route>
      </Screens>
    </div>
  );
}

/** The address with the theme that the embedding page asked for, so that a reload keeps it. */
function themed(href: string) {
  const { pathname, searchParams } = new URL(href, location.href);
  if (!imposed) return href;
  searchParams.set("theme", imposed);
  return `${pathname}?${searchParams}`;
}

export default function Portal() {
  const current = token.useValue();
  if (!current) return <Closed />;
  return (
    <Router
      base="/portal"
      // Only a new tab follows the link itself. No browser sends a fragment to a server, even in a Referer.
      hrefs={(href) => `${themed(href)}#token=${current}`}
      aroundNav={(navigate, to, options) => navigate(themed(to), { ...options, state: history.state })}
    >
      <SignedIn key={current} fits={({ project }) => Boolean(project)}>
        {({ project }) => (project ? <CustomerScreens project={projectLabel(project)} /> : <Closed />)}
      </SignedIn>
    </Router>
  );
}
