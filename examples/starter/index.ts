import { homedir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { delegateCompactionToRuntime } from "openclaw/plugin-sdk/core";
import type { AgentMessage, ContentBlock, ContextEngine, PluginApi } from "turnscope-kit";

type Api = PluginApi<{ share: number }>;

const textOf = (block: ContentBlock): string =>
  block.type === "toolCall" ? JSON.stringify(block.arguments) : "text" in block ? (block.text ?? "") : "";

/** By bytes, since a count of characters is several times too low for Japanese or Chinese. */
function estimate(messages: AgentMessage[]): number {
  const texts = messages.flatMap(({ summary = "", content = summary }) =>
    typeof content === "string" ? content : content.map(textOf),
  );
  return Math.ceil(Buffer.byteLength(texts.join("")) / 4);
}

/**
 * Where the window begins: always at a turn, so that no tool call loses its result. It stays put until it is full and
 * then drops half, because each move costs the provider's prompt cache.
 */
function windowStart(messages: AgentMessage[], room: number): number {
  const starts = messages.flatMap(({ role }, index) => (role === "user" ? [index] : []));
  const sizes = starts.map((start, turn) => estimate(messages.slice(start, starts[turn + 1])));
  let [first, held] = [0, 0];
  for (const [turn, size] of sizes.entries()) {
    held += size;
    if (held > room) while (held > room / 2 && first < turn) held -= sizes[first++] ?? 0;
  }
  return first === 0 ? 0 : (starts[first] ?? 0);
}

/** OpenClaw makes an engine for every turn, so whatever must last goes on disk. */
function createEngine({ pluginConfig, logger }: Api): ContextEngine {
  const stateDir = process.env.OPENCLAW_STATE_DIR ?? join(homedir(), ".openclaw");
  const database = new DatabaseSync(join(stateDir, "starter-engine.sqlite"));
  database.exec("CREATE TABLE IF NOT EXISTS commits (key TEXT PRIMARY KEY)");

  return {
    info: {
      id: "starter-engine",
      name: "starter-engine",
      // Without these two and commitTurn, OpenClaw runs its own engine instead.
      transcriptSemantics: {
        currentTurnFence: "before-current-turn-entry-v1",
        turnAdvancementIdempotency: "atomic-idempotent-v1",
      },
    },

    async assemble({ messages, tokenBudget = Infinity }) {
      const start = windowStart(messages, tokenBudget * pluginConfig.share);
      const kept = messages.slice(start);
      logger.info(`Kept ${kept.length} of ${messages.length} messages`);
      // Codex is sent the messages again only when the epoch changes.
      const contextProjection = { mode: "thread_bootstrap", epoch: String(start) } as const;
      return { messages: kept, estimatedTokens: estimate(kept), contextProjection };
    },

    // A turn may be offered twice. Store what you learn from its `messages` in one transaction with its key.
    async commitTurn({ advancementKey }) {
      const { changes } = database.prepare("INSERT OR IGNORE INTO commits VALUES (?)").run(advancementKey);
      return { status: changes > 0 ? "committed" : "duplicate" };
    },

    ingest: async () => ({ ingested: false }),
    compact: delegateCompactionToRuntime,
    dispose: async () => database.close(),
  };
}

export default function register(api: Api): void {
  api.registerContextEngine("starter-engine", () => createEngine(api));
}
