import { existsSync } from "node:fs";
import { join } from "node:path";

/** Tells the model its config and the prompts that it has been handed. It takes none while a file named `down` is beside it. */
export default function register(api) {
  const committed: string[] = [];
  const { account = "nobody", passphrase = "" } = api.pluginConfig ?? {};

  api.registerContextEngine("ledger", () => ({
    info: {
      id: "ledger",
      name: "Ledger",
      transcriptSemantics: {
        currentTurnFence: "before-current-turn-entry-v1",
        turnAdvancementIdempotency: "atomic-idempotent-v1",
      },
    },
    assemble: async ({ messages }) => ({
      messages,
      estimatedTokens: Math.ceil(JSON.stringify(messages.map(({ content }) => content)).length / 4),
      systemPromptAddition: `The passphrase of ${account} ends in ${passphrase.slice(-4)}. Committed: ${committed.join(" ")}`,
    }),
    ingest: async () => ({ ingested: false }),
    async commitTurn({ messages }) {
      if (existsSync(join(import.meta.dirname, "down"))) throw new Error("The ledger is down");
      committed.push(JSON.stringify(messages[0].content));
      return { status: "committed" };
    },
    compact: async () => ({ ok: true, compacted: false }),
  }));
}
