import { followed, stored } from "./stored.ts";

export const IS_FRAMED = window !== window.top;

/**
 * A portal's token belongs to its entry in the browser's history. So Back, Forward and a reload each show the project
 * that they showed before, and every frame has its own.
 */
export function portalToken() {
  // For an address typed into the tab. Its frames share this store and may be different portals, so they leave it alone.
  const ofTab = IS_FRAMED ? undefined : stored("sessionStorage", "hookline.portal-token");
  const current = followed(ofTab?.get() ?? null);
  return {
    ...current,
    set(next: string | null) {
      // A refused token stays in its entry, which then says why after a reload, and never takes another project's.
      if (next) history.replaceState({ token: next }, "");
      ofTab?.set(next);
      current.set(next);
    },
  };
}

export const tokenOfHistoryEntry = (): string | undefined => history.state?.token;
