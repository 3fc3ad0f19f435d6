import type { Step } from "../../domain/source.ts";
import { derived } from "../../support/derived.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";

const pluginLogsOf = derived((entry: Entry): Step<"log">[] =>
  entry.steps("log").filter(({ input }) => input.source !== undefined),
);

/** What plugins wrote, and what was noted of them. */
export const pluginLogsIn = ({ entries }: Conversation): Step<"log">[] =>
  entries.flatMap((entry) => pluginLogsOf(entry));

/** Whether a plugin got through to a server or a program of its own. A connection alone counts if nothing failed. */
export const reachedOwnServer = derived((conversation: Conversation): boolean => {
  const contacts = new Set(pluginLogsIn(conversation).map(({ input }) => input.contact));
  return contacts.has("answered") || (contacts.has("opened") && !contacts.has("failed"));
});
