import { createContext, use } from "react";
import { IS_FRAMED, portalToken, tokenOfHistoryEntry } from "./portal-token.ts";
import { followed, stored } from "./stored.ts";
import type { Me } from "./types.ts";

export const IS_PORTAL = /^\/portal(\/|$)/.test(location.pathname);

/** The session's token. A portal's never replaces an operator's. */
const kept = IS_PORTAL ? portalToken() : stored("localStorage", "hookline.token");

/** A link's token, while it is on trial: it replaces the session's only once the server has accepted it. */
export const offered = followed(null);

/** The token that calls are made with. */
export const token = {
  get: () => offered.get() ?? kept.get(),
  useValue() {
    const [ofLink, ofSession] = [offered.useValue(), kept.useValue()];
    return ofLink ?? ofSession;
  },
};

/** The account that the admin token acts as in this tab. */
export const account = stored("sessionStorage", "hookline.account");

/** Why the server stopped taking the session's token, for the screen that follows. */
export const refusal = followed(null);

/** Why a link's token was not taken, while the earlier session goes on. */
export const linkRefusal = followed(null);

const removeFragment = () => history.replaceState(history.state, "", location.pathname + location.search);

export function setToken(next: string | null) {
  if (!IS_PORTAL) account.set(null);
  if (offered.get()) removeFragment();
  kept.set(next);
  for (const value of [offered, refusal, linkRefusal]) value.set(null);
}

/** Gives up the token in use. If that was a link's, the session that it would have replaced goes on. */
export function refuseToken(code = "auth.unauthorized") {
  if (offered.get()) {
    removeFragment();
    offered.set(null);
    resumeSession();
    linkRefusal.set(code);
  } else {
    setToken(null);
    refusal.set(code);
  }
}

function resumeSession() {
  if (IS_PORTAL) kept.set(tokenOfHistoryEntry() ?? kept.get());
}

function followAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const [given, actAs] = [fragment.get("token")?.trim(), fragment.get("account")];
  linkRefusal.set(null);
  // A frame shows what the page around it names, and never an earlier project in its place.
  const isOnTrial = given && kept.get() && given !== kept.get() && !IS_FRAMED;
  if (isOnTrial) offered.set(given);
  else {
    offered.set(null);
    if (given || actAs) removeFragment();
    if (given) setToken(given);
    else resumeSession();
    if (actAs && !IS_PORTAL) account.set(actAs);
  }
  // No header could carry it to the server.
  if (given && /[^ -~]/.test(given)) refuseToken();
}

followAddress();
// This fires for a new fragment, as well as for Back and Forward.
addEventListener("popstate", followAddress);

export const MeContext = createContext<Me | null>(null);
export const useMe = () => use(MeContext) as Me;
export const useCanWrite = () => useMe().role !== "portal_read_only";
