import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { DURABLE_TRANSCRIPT } from "../../domain/engine/capabilities.ts";
import type { CompactParams, CompactResult, ContextEngine } from "../../domain/engine/contract.ts";
import { estimateTokens } from "../../domain/engine/estimate.ts";
import { quoteConversation, type AgentMessage } from "../../domain/engine/messages.ts";
import { usableTokens } from "../../domain/projection/limits.ts";
import { withoutCommands } from "../../domain/turn/command-messages.ts";
import { sharedLength } from "../../support/growing-lists.ts";
import { readVersioned, writeVersioned } from "../../support/json-files.ts";
import { digest } from "../../support/values.ts";
import { acknowledgeCommit, startOfRecentTurns, type EngineServices } from "./services.ts";
import { piecesOf } from "./summary-pieces.ts";

const STATE_VERSION = 1;
/** `summary` stands for the first `covered` messages, for as long as they still have this `digest`. */
const stateShape = z.object({ summary: z.string(), covered: z.int(), digest: z.string() });
type State = z.infer<typeof stateShape>;

/** Shares of the usable budget: when to compact unasked, and how much to keep word for word when it does. */
const COMPACT_ABOVE = 0.75;
const KEEP_VERBATIM = 0.25;

const SUMMARIZE =
  "Summarize this conversation for the assistant that will continue it. " +
  "Keep constraints, decisions, file paths, commands, identifiers and numbers exactly as written.";
const ADDITION = "Older turns of this conversation may be replaced by a summary. Say so when a detail is not in it.";

/** Owns compaction: replaces older turns with one rolling summary, written by the session's model, in pieces if need be. */
export function createSummarizingEngine(services: EngineServices): ContextEngine {
  const stateFile = (sessionId: string): string => join(services.stateDir, `${digest(sessionId)}.json`);

  function load(sessionId: string, history: AgentMessage[]): State | undefined {
    if (!existsSync(stateFile(sessionId))) return undefined;
    const state = readVersioned(stateFile(sessionId), STATE_VERSION, stateShape);
    return state.digest === digestOf(history.slice(0, state.covered)) ? state : undefined;
  }

  async function compact(params: CompactParams): Promise<CompactResult> {
    const { sessionId, force, runtimeContext, tokenBudget = runtimeContext?.tokenBudget } = params;
    const history = withoutCommands(await services.history());
    const before = load(sessionId, history);
    const tokensBefore = estimateTokens(contextOf(history, before));
    if (!force && tokensBefore < usableTokens(tokenBudget) * COMPACT_ABOVE) {
      return { ok: true, compacted: false, reason: "under the threshold" };
    }

    // Asked outright, it keeps only the newest turn, and summarizes that too when nothing else is left.
    const cuts = force
      ? [startOfRecentTurns(history, tokenBudget, 0), history.length]
      : [startOfRecentTurns(history, tokenBudget, KEEP_VERBATIM)];
    const covered = cuts.find((cut) => cut > (before?.covered ?? 0));
    if (covered === undefined) return { ok: true, compacted: false, reason: "nothing new to summarize" };
    if (!runtimeContext?.llm) return { ok: false, compacted: false, reason: "the host offers no model" };

    let summary = before?.summary ?? "";
    for (const piece of piecesOf(history.slice(before?.covered, covered), tokenBudget)) {
      const { text, stopReason } = await runtimeContext.llm.complete({
        systemPrompt: [SUMMARIZE, params.customInstructions].filter(Boolean).join("\n"),
        messages: [{ role: "user", content: quoteConversation([...asMessages(summary), ...piece]) }],
        purpose: "summary",
        signal: params.abortSignal,
      });
      if (stopReason === "length") return { ok: false, compacted: false, reason: "the model's summary was cut off" };
      if (!text.trim()) return { ok: false, compacted: false, reason: "the model returned an empty summary" };
      summary = text;
    }

    const after = { summary, covered, digest: digestOf(history.slice(0, covered)) };
    await mkdir(services.stateDir, { recursive: true });
    await writeVersioned(stateFile(sessionId), STATE_VERSION, after);
    const tokensAfter = estimateTokens(contextOf(history, after));
    return { ok: true, compacted: true, result: { summary, tokensBefore, tokensAfter } };
  }

  return {
    info: {
      id: "summarizing",
      name: "Summarizing",
      ownsCompaction: true,
      turnMaintenanceMode: "background",
      transcriptSemantics: DURABLE_TRANSCRIPT,
    },
    async bootstrap() {
      return { bootstrapped: true, importedMessages: (await services.history()).length };
    },
    ingest: async () => ({ ingested: false }),
    commitTurn: (params) => acknowledgeCommit(services, params),
    async maintain(params) {
      const outcome = params.runtimeContext?.allowDeferredCompactionExecution ? await compact(params) : undefined;
      return { changed: outcome?.compacted ?? false, bytesFreed: 0, rewrittenEntries: 0, reason: outcome?.reason };
    },
    async assemble({ sessionId, messages: given, prompt, tokenBudget }) {
      const history = withoutCommands(given);
      const state = load(sessionId, history);
      const context = contextOf(history, state);
      // Without a prompt nothing is sent, and the host is asking what the engine holds.
      const messages = prompt === undefined ? context : fitted(context, tokenBudget);
      return {
        messages,
        estimatedTokens: estimateTokens(messages),
        systemPromptAddition: ADDITION,
        contextProjection: { mode: "per_turn", epoch: String(state?.covered ?? 0) },
      };
    },
    compact,
  };
}

const asMessages = (summary: string): AgentMessage[] => (summary ? [{ role: "compactionSummary", summary }] : []);

/** Each turn asks again about the same messages, which may be thousands. */
const digests = new WeakMap<AgentMessage, { of: AgentMessage[]; digest: string }>();

function digestOf(messages: AgentMessage[]): string {
  const last = messages.at(-1);
  const known = last && digests.get(last);
  if (known?.of.length === messages.length && sharedLength(messages, known.of) === messages.length) return known.digest;
  const made = { of: messages, digest: digest(messages) };
  if (last) digests.set(last, made);
  return made.digest;
}

function contextOf(history: AgentMessage[], state: State | undefined): AgentMessage[] {
  return state ? [...asMessages(state.summary), ...history.slice(state.covered)] : history;
}

/** Until the next summary is written, as after an import, the oldest turns that do not fit are left out. */
function fitted(context: AgentMessage[], tokenBudget: number | undefined): AgentMessage[] {
  const summary = context.slice(0, context[0]?.role === "compactionSummary" ? 1 : 0);
  const turns = context.slice(summary.length);
  const taken = estimateTokens([...summary, { role: "user", content: ADDITION }]);
  return [...summary, ...turns.slice(startOfRecentTurns(turns, tokenBudget, 1 - taken / usableTokens(tokenBudget)))];
}
