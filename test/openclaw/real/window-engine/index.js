// Keeps the newest turns, and of the older ones only the KEEP- facts. It tells nobody, as real engines do not.

export default function register(api) {
  const { turns = 4 } = api.pluginConfig ?? {};
  api.registerContextEngine("window-engine", () => ({
    info: {
      id: "window-engine",
      name: "Window",
      ownsCompaction: true,
      transcriptSemantics: {
        currentTurnFence: "before-current-turn-entry-v1",
        turnAdvancementIdempotency: "atomic-idempotent-v1",
      },
    },
    async assemble({ messages }) {
      const starts = messages.flatMap(({ role, content }, at) => (role === "user" && !isSummary(content) ? at : []));
      const from = starts.length > turns ? starts.at(-turns) : 0;
      const facts = new Set(JSON.stringify(messages.slice(0, from)).match(/KEEP-\d+/g));
      const summary = { role: "user", content: `<summary>${[...facts].join(" ")}</summary>`, timestamp: 1 };
      const kept = from > 0 ? [summary, ...messages.slice(from)] : messages;
      return { messages: kept, estimatedTokens: Math.ceil(JSON.stringify(kept).length / 4) };
    },
    ingest: async () => ({ ingested: false }),
    commitTurn: async () => ({ status: "committed" }),
    compact: async () => ({ ok: true, compacted: false }),
  }));
}

const isSummary = (content) => JSON.stringify(content).includes("<summary>");
