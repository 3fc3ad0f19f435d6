import { Command } from "cmdk";
import { useState, type ReactElement } from "react";
import { act, update, useStore } from "../store.ts";
import { actionsOnScreen, type Action } from "./controls.ts";
import { Picker } from "./Picker.tsx";

const MAX_SHOWN = 200;

/** The session's slash commands. What is typed after a command's name goes with it. */
function slashCommands(typed: string): Action[] {
  const { id: sessionId, commands = [] } = useStore.getState().desk?.current ?? {};
  if (sessionId === undefined) return [];
  const sending = (text: string, title = text): Action => ({
    group: "Commands",
    title,
    run() {
      update({ view: "session", selection: {}, tab: text.startsWith("/compact") ? "compaction" : "step" });
      act("submit", { sessionId, text });
    },
  });
  const withArguments = commands.some(({ name }) => typed.startsWith(`/${name} `));
  return withArguments
    ? [sending(typed)]
    : commands.map(({ name, description }) => sending(`/${name}`, `/${name} – ${description}`));
}

/** Those that have every typed word, the titles that begin with the text first. */
function narrowed(actions: Action[], typed: string): Action[] {
  const wanted = typed.trim().toLowerCase();
  const leads = ({ title }: Action): number => Number(title.toLowerCase().startsWith(wanted));
  return actions
    .filter(({ group, title }) => wanted.split(/\s+/).every((word) => `${group} ${title}`.toLowerCase().includes(word)))
    .toSorted((a, b) => leads(b) - leads(a));
}

export function Palette({ onClose }: { onClose: () => void }): ReactElement {
  const [typed, setTyped] = useState("");
  const [onScreen] = useState(actionsOnScreen);
  const actions = narrowed([...onScreen, ...slashCommands(typed)], typed).slice(0, MAX_SHOWN);

  function choose({ run }: Action): void {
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
      <Command.Empty>No action has these words.</Command.Empty>
      {actions.map((action, index) => (
        <Command.Item
          key={`${index} ${action.title}`}
          value={`${index} ${action.title}`}
          onSelect={() => choose(action)}
        >
          <span className="clip grow">{action.title}</span>
          {action.keys && <kbd>{action.keys}</kbd>}
          <small className="muted clip">{action.group}</small>
        </Command.Item>
      ))}
    </Picker>
  );
}
