import { useMutation } from "@tanstack/react-query";
import { type Once, useOnce } from "../data/once.ts";
import { Button, type ButtonProps } from "./button.tsx";
import { toast } from "./toast.tsx";

/** A button that calls the API at once, and reports how it went. */
export function ActionButton({
  run,
  done,
  ...rest
}: ButtonProps & { run: (once: Once) => Promise<unknown>; done?: string }) {
  const withKey = useOnce();
  const action = useMutation({
    mutationFn: () => withKey(run),
    onSuccess: () => done && toast(done),
    onError: (error) => toast(error.message, "bad"),
  });
  return <Button busy={action.isPending} onClick={() => action.mutate()} {...rest} />;
}
