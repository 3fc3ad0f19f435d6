import { createContext, use, useEffect, useId } from "react";

/** Something that the user can do: by a control, from the palette, by a key or from the menu. */
export interface Command {
  label: string;
  /** Such as "Ctrl+Shift+F". On macOS, Cmd stands for Ctrl. */
  keys?: string[];
  /** What the palette lists it under. By default, the `CommandGroup` around it. */
  group?: string;
  /** It is meant to be run many times in a row, by quick clicks or a held key. */
  repeats?: boolean;
  run(): void;
}

/** Names a part of the window. With no name, its controls offer no commands. */
export const CommandGroup = createContext<string | undefined>("Window");

const offers = new Map<string, Command[]>();

/** The one list: everything that can be done now. */
export const allCommands = (): Command[] => [...offers.values()].flat();

/** Puts commands on the list for as long as the component is on show. The controls in `common/` do so for their own. */
export function useCommands(commands: Command[]): void {
  const id = useId();
  const around = use(CommandGroup);
  useEffect(() => {
    offers.set(
      id,
      around === undefined ? [] : commands.map(({ group = around, ...command }) => ({ ...command, group })),
    );
  });
  useEffect(() => () => void offers.delete(id), [id]);
}
