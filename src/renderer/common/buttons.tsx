import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactElement } from "react";
import { useCommands, type Command } from "../commands/commands.ts";

type Props = Command & Omit<ComponentProps<"button">, "type" | "onClick">;

/** A command's button, which shows its label unless it has children. While it is enabled, the command is on the list. */
export function Button({ label, keys, group, repeats, run, children = label, ...button }: Props): ReactElement {
  useCommands(button.disabled ? [] : [{ label, keys, group, repeats, run }]);
  return (
    <button type="button" data-repeats={repeats} onClick={() => run()} {...button}>
      {children}
    </button>
  );
}

export function IconButton({ icon: Icon, ...props }: Props & { icon: LucideIcon }): ReactElement {
  const { label, keys } = props;
  return (
    <Button className="icon" aria-label={label} title={keys ? `${label} (${keys.join(" or ")})` : label} {...props}>
      <Icon size={15} />
    </Button>
  );
}
