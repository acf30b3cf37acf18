import { useMutation } from "@tanstack/react-query";
import { Button, type ButtonProps } from "./button.tsx";
import { toast } from "./toast.tsx";

/** A button that calls the API at once, and reports how it went. */
export function ActionButton({ run, done, ...rest }: ButtonProps & { run: () => Promise<unknown>; done?: string }) {
  const action = useMutation({
    mutationFn: run,
    onSuccess: () => done && toast(done),
    onError: (error) => toast(error.message, "bad"),
  });
  return <Button busy={action.isPending} onClick={() => action.mutate()} {...rest} />;
}
