export interface Command {
  name: string;
  args: string;
}

export interface CommandHelp {
  name: string;
  description: string;
}

export const BUILTIN_COMMANDS: CommandHelp[] = [
  { name: "compact", description: "Compact now. Text after it goes to the engine as custom instructions." },
  { name: "engine", description: "Switch to an engine, by id or by a plugin's path." },
  { name: "model", description: "Switch to a model, by name or as provider/name. The history is kept." },
  { name: "runtime", description: "Switch to the codex, openclaw or auto runtime. The history is kept." },
  { name: "settings", description: "Show the settings that shape the context, or change them: { tokenBudget: 4000 }" },
  { name: "queue", description: "What a message does while a turn runs: steer, followup or collect." },
  { name: "heartbeat", description: "Run a heartbeat turn, which ends in silence or a notification." },
  { name: "subagent", description: "Give the engine a sub-agent's spawn and end. Add fork, or failed for a rollback." },
  { name: "diagnostics", description: "Write a local bundle and, if you approve, send Codex's feedback to OpenAI." },
  { name: "codex", description: "/codex diagnostics sends that feedback alone, for the bound thread." },
  { name: "pin", description: "Follow a piece of text through the requests." },
  { name: "new", description: "Start a new transcript and thread. The old transcript is kept." },
  { name: "reset", description: "As /new; plugins are told that it was a reset." },
  { name: "help", description: "List the commands." },
];

/** Undefined for a message, including one that merely begins with a path such as `/etc/hosts`. */
export function parseCommand(text: string): Command | undefined {
  const [, name, args = ""] = /^\/([a-z][\w-]*)(?:\s+(.*))?$/is.exec(text.trim()) ?? [];
  return name === undefined ? undefined : { name: name.toLowerCase(), args };
}

/** Such as "/tmp is full, why?". It is a message, unless a plugin has a command of that name. */
export function readsAsSentence({ name, args }: Command): boolean {
  return /\S\s+\S|[?!.]$/.test(args) && !BUILTIN_COMMANDS.some((builtin) => builtin.name === name);
}

/** The command in a text, as far as that shows without knowing a session's plugins. */
export function evidentCommand(text: string): Command | undefined {
  const command = parseCommand(text);
  return command && !readsAsSentence(command) ? command : undefined;
}
