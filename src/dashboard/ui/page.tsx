import { ChevronLeft } from "lucide-react";
import { type ReactNode, use } from "react";
import { Link } from "wouter";
import { MeContext } from "../data/session.ts";
import { productName } from "./product.ts";

interface PageProps {
  title: string;
  /** Beside the title. */
  badge?: ReactNode;
  about?: ReactNode;
  back?: [href: string, text: string];
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badge, about, back, actions, children }: PageProps) {
  return (
    <div className="page">
      <title>{`${title} · ${productName(use(MeContext))}`}</title>
      <div>
        {back && (
          <Link href={back[0]} className="back">
            <ChevronLeft />
            {back[1]}
          </Link>
        )}
        <div className="page-head">
          <div className="page-title">
            <div className="row">
              <h1>{title}</h1>
              {badge}
            </div>
            {about && <div className="muted wrap">{about}</div>}
          </div>
          {actions && <div className="row">{actions}</div>}
        </div>
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title?: string;
  about?: ReactNode;
  actions?: ReactNode;
  /** The content reaches the edges, as a table does. */
  flush?: boolean;
  children?: ReactNode;
}

export function Card({ title, about, actions, flush, children }: CardProps) {
  return (
    <section className="card">
      {title && (
        <div className="card-head">
          <div>
            <h2>{title}</h2>
            {about && <p className="muted">{about}</p>}
          </div>
          {actions && <div className="row">{actions}</div>}
        </div>
      )}
      {children && <div className={flush ? "card-flush" : "card-body stack"}>{children}</div>}
    </section>
  );
}

/** Names with their values. One with no value is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(of).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** The parts of one screen, each with an address of its own. */
export function Tabs({ current, links }: { current: string; links: Record<string, string> }) {
  return (
    <nav className="tabs" aria-label="Sections">
      {Object.entries(links).map(([href, text]) => (
        <Link key={href} href={href} aria-current={href === current ? "page" : undefined}>
          {text}
        </Link>
      ))}
    </nav>
  );
}
