import { createContext, use } from "react";
import { stored } from "./stored.ts";
import type { Me } from "./types.ts";

export const IS_PORTAL = /^\/portal(\/|$)/.test(location.pathname);

/** A portal's token belongs to its tab, and never replaces an operator's. */
export const token = IS_PORTAL
  ? stored("sessionStorage", "hookline.portal-token")
  : stored("localStorage", "hookline.token");

/** The account that the admin token acts as in this tab. */
export const account = stored("sessionStorage", "hookline.account");

/** Why the server stopped taking the token, for the screen that follows. */
export const refusal = stored("sessionStorage", IS_PORTAL ? "hookline.portal-refusal" : "hookline.refusal");

export function setToken(next: string | null, reason: string | null = null) {
  if (!IS_PORTAL) account.set(null);
  refusal.set(reason);
  token.set(next);
}

function takeTokenFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (!given) return;
  history.replaceState(null, "", location.pathname + location.search);
  setToken(given.trim());
}

takeTokenFromAddress();
addEventListener("hashchange", takeTokenFromAddress);

export const MeContext = createContext<Me | null>(null);
export const useMe = () => use(MeContext) as Me;
export const useCanWrite = () => useMe().role !== "portal_read_only";
