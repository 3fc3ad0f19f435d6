import { delegateCompactionToRuntime } from "openclaw/plugin-sdk/core";
import { readVisibleSessionTranscriptMessageEntries } from "openclaw/plugin-sdk/session-transcript-runtime";
import type { AgentMessage, PluginApi } from "turnscope-kit";

function textOf({ content = [] }: AgentMessage): string {
  return typeof content === "string" ? content : content.map((block) => ("text" in block ? block.text : "")).join("\n");
}

/** Keeps the newest turns, and carries every message that starts with "Note:" as a standing instruction. */
export default function register(api: PluginApi<{ keepTurns: number }>): void {
  let lastCommitted: string | undefined;

  api.registerContextEngine("recent-notes", () => ({
    info: {
      id: "recent-notes",
      name: "Recent turns and notes",
      transcriptSemantics: {
        currentTurnFence: "before-current-turn-entry-v1",
        turnAdvancementIdempotency: "atomic-idempotent-v1",
      },
    },

    async assemble({ messages }) {
      const prompts = messages.filter((message) => message.role === "user");
      const oldestKept = prompts.at(-api.pluginConfig.keepTurns);
      const recent = oldestKept ? messages.slice(messages.indexOf(oldestKept)) : messages;
      const notes = prompts.map(textOf).filter((text) => text.startsWith("Note:"));
      api.logger.info(`Kept ${recent.length} of ${messages.length} messages`);
      return {
        messages: recent,
        estimatedTokens: Math.ceil(Buffer.byteLength(recent.map(textOf).join("")) / 4),
        systemPromptAddition: notes.join("\n"),
      };
    },

    // The transcript is this engine's only state, so there is nothing to store.
    ingest: async () => ({ ingested: false }),
    async commitTurn({ advancementKey }) {
      const status = advancementKey === lastCommitted ? "duplicate" : "committed";
      lastCommitted = advancementKey;
      return { status };
    },
    compact: delegateCompactionToRuntime,
  }));

  api.registerTool((session) => ({
    name: "search_history",
    description: "Finds earlier messages, including those that are no longer in the context.",
    parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
    async execute(_callId: string, { text }: { text: string }) {
      const entries = await readVisibleSessionTranscriptMessageEntries(session);
      const found = entries.map(({ message }) => textOf(message)).filter((each) => each.includes(text));
      return { content: [{ type: "text", text: found.join("\n") || "Nothing matches." }] };
    },
  }));
}
