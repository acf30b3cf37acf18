import { useRef } from "react";
import { ApiError } from "./error.ts";

/** Call options that make a double click, or another try after a lost answer, the same request as the first. */
export interface Once {
  headers: { "idempotency-key": string };
}

// Not `randomUUID`, which a page that is served over plain http does not have.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Gives each try of one action the same key, until it has succeeded. */
export function useOnce() {
  const key = useRef(newKey());
  return async <Result>(call: (once: Once) => Promise<Result>) => {
    try {
      const result = await call({ headers: { "idempotency-key": key.current } });
      key.current = newKey();
      return result;
    } catch (error) {
      if (!(error instanceof ApiError && error.field === "Idempotency-Key")) throw error;
      key.current = newKey();
      throw new ApiError(
        "Your earlier try, with other values, may have gone through. Check that before you send this.",
      );
    }
  };
}
