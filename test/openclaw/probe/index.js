import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

// Writes down every call that its host makes. `orders.json` says what kind of engine it is, and which calls throw.

const HOOKS = [
  "before_prompt_build",
  "llm_input",
  "llm_output",
  "before_tool_call",
  "after_tool_call",
  "tool_result_persist",
  "before_agent_finalize",
  "agent_end",
  "before_compaction",
  "after_compaction",
  "before_reset",
  "session_start",
  "session_end",
];
const DURABLE = {
  currentTurnFence: "before-current-turn-entry-v1",
  turnAdvancementIdempotency: "atomic-idempotent-v1",
};

function plain(key, value) {
  if (typeof value === "function") return "<function>";
  if (value instanceof AbortSignal) return "<signal>";
  if (value instanceof Set) return "<set>";
  if (key === "sessionFile" && value) return existsSync(value) ? "<file>" : value;
  return value && ["config", "skillsSnapshot"].includes(key) ? `<${key}>` : value;
}

/** Of a `leaking` engine, by session id, which outlives /new: what it was last given, and its summary of that. */
const [given, summaries] = (globalThis.probeMemory ??= [new Map(), new Map()]);

function assemble({ sessionId, messages }) {
  given.set(sessionId, messages);
  // The note shows whether the host hands an assembly back to the engine.
  const note = { role: "user", content: summaries.get(sessionId) ?? "NOTE", timestamp: 1 };
  return { messages: [note, ...messages], estimatedTokens: 10 };
}

export default function register(api) {
  const { folder } = api.pluginConfig;
  const orders = () => JSON.parse(readFileSync(join(folder, "orders.json"), "utf8"));
  const note = (name, params = {}) =>
    appendFileSync(join(folder, "calls.jsonl"), `${JSON.stringify({ name, params }, plain)}\n`);
  const method = (name, answer) => async (params) => {
    note(name, params);
    if (orders().throws?.includes(name)) throw new Error(`${name} was told to throw`);
    return answer?.(params);
  };

  async function bootstrap({ sessionTarget }) {
    const sdk = await import("openclaw/plugin-sdk/session-transcript-runtime");
    const entries = await sdk.readVisibleSessionTranscriptMessageEntries(sessionTarget);
    note("transcript", { messages: entries.map(({ message }) => message) });
    return { bootstrapped: true };
  }

  async function compact(params) {
    const { engine } = orders();
    if (engine === "delegating") return (await import("openclaw/plugin-sdk/core")).delegateCompactionToRuntime(params);
    const said = given.get(params.sessionId)?.map(({ content }) => content[0]?.text ?? content);
    if (engine === "leaking") summaries.set(params.sessionId, `Summary: ${JSON.stringify(said)}`);
    const sessionId = `${params.sessionId}-next`;
    const successor = engine === "rotating" && { sessionId, sessionTarget: { ...params.sessionTarget, sessionId } };
    return { ok: true, compacted: true, result: { tokensBefore: 1000, tokensAfter: 10, ...successor } };
  }

  api.registerContextEngine("probe", (context) => {
    note("factory", context);
    const { engine } = orders();
    return {
      info: {
        id: "probe",
        name: "Probe",
        ownsCompaction: engine !== "delegating",
        ...(engine !== "unmarked" && { transcriptSemantics: DURABLE }),
      },
      bootstrap: method("bootstrap", bootstrap),
      maintain: method("maintain", () => ({ changed: false, bytesFreed: 0, rewrittenEntries: 0 })),
      assemble: method("assemble", assemble),
      ingest: method("ingest", () => ({ ingested: true })),
      afterTurn: method("afterTurn"),
      commitTurn: method("commitTurn", () => ({ status: "committed" })),
      compact: method("compact", compact),
      dispose: method("dispose"),
    };
  });
  for (const name of HOOKS) api.on(name, (event) => note(name, event));
}
