import { Command as Cmdk } from "cmdk";
import { useState, type ReactElement } from "react";
import { allCommands, type Command } from "../commands/commands.ts";
import { runCommand } from "../composer/run-command.ts";
import { update, useStore } from "../store.ts";
import { Picker } from "./Picker.tsx";

const MAX_SHOWN = 200;

/** The session's slash commands. What is typed after a command's name goes with it. */
function slashCommands(typed: string): Command[] {
  const { id: sessionId, commands = [] } = useStore.getState().app?.current ?? {};
  if (sessionId === undefined) return [];
  const sending = (text: string, label = text): Command => ({
    group: "Commands",
    label,
    run() {
      update({ view: "session" });
      runCommand(sessionId, text);
    },
  });
  const withArguments = commands.some(({ name }) => typed.startsWith(`/${name} `));
  return withArguments
    ? [sending(typed)]
    : commands.map(({ name, description }) => sending(`/${name}`, `/${name} – ${description}`));
}

/** Those that have every typed word, the labels that begin with the text first. */
function narrowed(commands: Command[], typed: string): Command[] {
  const wanted = typed.trim().toLowerCase();
  const leads = ({ label }: Command): number => Number(label.toLowerCase().startsWith(wanted));
  return commands
    .filter(({ group, label }) => wanted.split(/\s+/).every((word) => `${group} ${label}`.toLowerCase().includes(word)))
    .toSorted((a, b) => leads(b) - leads(a));
}

export function Palette({ onClose }: { onClose: () => void }): ReactElement {
  const [typed, setTyped] = useState("");
  const [offered] = useState(() => [...Map.groupBy(allCommands(), ({ group }) => group).values()].flat());
  const commands = narrowed([...offered, ...slashCommands(typed)], typed).slice(0, MAX_SHOWN);

  function choose({ run }: Command): void {
    onClose();
    // The page is inert, and cannot take the focus, until this dialog has gone.
    setTimeout(run);
  }
  return (
    <Picker
      label="Command palette"
      placeholder="Type an action, a pane, a session or a /command"
      text={typed}
      onChange={setTyped}
      onClose={onClose}
    >
      <Cmdk.Empty>No action has these words.</Cmdk.Empty>
      {commands.map((command, index) => (
        <Cmdk.Item
          key={`${index} ${command.label}`}
          value={`${index} ${command.label}`}
          onSelect={() => choose(command)}
        >
          <span className="clip grow">{command.label}</span>
          {command.keys && <kbd>{command.keys.join(" or ")}</kbd>}
          <small className="muted clip">{command.group}</small>
        </Cmdk.Item>
      ))}
    </Picker>
  );
}
