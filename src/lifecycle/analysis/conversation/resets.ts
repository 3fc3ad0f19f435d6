import { parseCommand } from "../../domain/turn/commands.ts";
import { derived } from "../../support/derived.ts";
import { numberOf, type Conversation, type Entry } from "./conversation.ts";

export interface Reset {
  entry: Entry<"command">;
  /** As in "/new". */
  name: string;
  /** The last turn before it. */
  turn: number;
  /** A user asked for a fresh start. OpenClaw's own resets, by day or when idle, are meant to keep a few messages. */
  isAsked: boolean;
}

const ASKED = ["new", "reset"];

export const resetsIn = derived(({ entries }: Conversation): Reset[] => {
  const resets: Reset[] = [];
  let turn = 0;
  for (const entry of entries) {
    if (entry.is("turn")) turn = numberOf(entry);
    if (!entry.is("command") || !entry.root.output) continue;
    const inFile = entry.root.indexed?.reset;
    // A file has an entry for each reset that took place, so a command without one did nothing.
    if (entry.root.indexed && !inFile) continue;
    const reason = inFile ? (inFile.reason ?? "reset") : (parseCommand(entry.root.input.text)?.name ?? "");
    const isAsked = ASKED.includes(reason);
    if (inFile || isAsked) resets.push({ entry, name: isAsked ? `/${reason}` : "a reset", turn, isAsked });
  }
  return resets;
});
