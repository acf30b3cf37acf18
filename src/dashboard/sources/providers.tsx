import type { CSSProperties } from "react";
import { api } from "../data/client.ts";
import type { Provider, Source } from "../data/types.ts";

export const useProviders = () =>
  api.useQuery("get", "/v1/providers", {}, { staleTime: "static", select: ({ data }) => data });

export const useProvider = (name: string) => useProviders().data?.find((provider) => provider.name === name);

export const sourceLabel = (source: Source, provider?: Provider) => source.name ?? provider?.label ?? source.provider;

/** Stands in for a logo, in a colour that follows from the name. */
export function Monogram({ name }: { name: string }) {
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  return (
    <span className="monogram" aria-hidden="true" style={{ "--hue": hue } as CSSProperties}>
      {name[0]?.toUpperCase()}
    </span>
  );
}
