import { Compass, type LucideIcon } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { api, SLOW } from "../data/client.ts";
import { ApiError } from "../data/error.ts";
import { linkRefusal, MeContext, offered, refuseToken, setToken } from "../data/session.ts";
import type { Me } from "../data/types.ts";
import { EndpointScreen } from "../endpoints/detail.tsx";
import { EndpointsScreen } from "../endpoints/list.tsx";
import { EventTypesScreen } from "../event-types/list.tsx";
import { LogScreen } from "../log/list.tsx";
import { MessageDrawer, MessageScreen } from "../log/message.tsx";
import { Notice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Boundary } from "./boundary.tsx";

/**
 * Asks who the token is, and goes on asking, so that one that expires or is revoked is noticed. A link's token replaces
 * the session's if it `fits` these screens.
 */
export function SignedIn({ fits, children }: { fits(me: Me): boolean; children(me: Me): ReactNode }) {
  const query = api.useQuery("get", "/v1/me", {}, SLOW);
  const onTrial = offered.useValue();
  useEffect(() => {
    // What was cached from an earlier visit proves nothing.
    if (!onTrial || !query.isFetchedAfterMount) return;
    if (query.isSuccess && fits(query.data)) setToken(onTrial);
    else if (query.isSuccess || (query.error instanceof ApiError && query.error.isFinal)) refuseToken();
  });
  if (query.data && !onTrial) return <MeContext value={query.data}>{children(query.data)}</MeContext>;
  return (
    <main className="gate">
      <Loaded query={query}>{() => null}</Loaded>
    </main>
  );
}

export type Section = [href: string, text: string, icon: LucideIcon];

export function Nav({ sections }: { sections: Section[] }) {
  const current = `/${useLocation()[0].split("/")[1]}`;
  return (
    <nav className="nav" aria-label="Main">
      {sections.map(([href, text, Icon]) => (
        <Link key={href} href={href} aria-current={href === current ? "page" : undefined}>
          <Icon />
          {text}
        </Link>
      ))}
    </nav>
  );
}

function RefusedLink() {
  const code = linkRefusal.useValue();
  if (!code) return null;
  const title = `The link that you opened ${code === "auth.token_expired" ? "has expired" : "is not valid"}`;
  return (
    <Notice tone="warn" title={title} alert>
      This page still shows what you had open before.
    </Notice>
  );
}

export const SkipLink = () => (
  <a className="button skip" href="#content">
    Skip to content
  </a>
);

/** The screens that operators and customers share, after the routes in `children`. */
export function Screens({ children }: { children: ReactNode }) {
  const [path] = useLocation();
  const resource = path.split("/", path.startsWith("/settings") ? 2 : 3).join("/");
  const main = useRef<HTMLElement>(null);
  const shown = useRef(resource);
  // What a browser does by itself for a new page.
  useEffect(() => {
    if (shown.current === resource) return;
    shown.current = resource;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [resource]);

  return (
    <main id="content" ref={main} tabIndex={-1}>
      <RefusedLink />
      <Boundary key={resource}>
        <Switch>
          {children}
          <Route path="/endpoints" component={EndpointsScreen} />
          <Route path="/endpoints/:id/:tab?">{({ id, tab }) => <EndpointScreen id={id} tab={tab} />}</Route>
          <Route path="/log" component={LogScreen} />
          <Route path="/log/:id">{({ id }) => <MessageScreen id={id} />}</Route>
          <Route path="/event-types" component={EventTypesScreen} />
          <Route>
            <Page title="Not found">
              <Empty icon={Compass} title="There is no such page">
                <Link href="/">Go to the start</Link>
              </Empty>
            </Page>
          </Route>
        </Switch>
        <MessageDrawer />
      </Boundary>
    </main>
  );
}
