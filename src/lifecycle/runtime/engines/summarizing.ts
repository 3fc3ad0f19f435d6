import { DURABLE_TRANSCRIPT } from "../../domain/engine/capabilities.ts";
import type { CompactParams, CompactResult, ContextEngine } from "../../domain/engine/contract.ts";
import { estimateTokens } from "../../domain/engine/estimate.ts";
import { quoteConversation, type AgentMessage } from "../../domain/engine/messages.ts";
import { usableTokens } from "../../domain/projection/limits.ts";
import { withDeadline } from "../../support/async.ts";
import { acknowledgeCommit, startOfRecentTurns, type EngineServices } from "./services.ts";
import { conversationIn, StoredSummary, type Summary } from "./stored-summary.ts";
import { piecesOf } from "./summary-pieces.ts";

/** Shares of the usable budget: when to compact unasked, and how much to keep word for word when it does. */
const COMPACT_ABOVE = 0.75;
const KEEP_VERBATIM = 0.25;

const SUMMARIZE =
  "Summarize this conversation for the assistant that will continue it. " +
  "Keep constraints, decisions, file paths, commands, identifiers and numbers exactly as written.";
const ADDITION = "Older turns of this conversation may be replaced by a summary. Say so when a detail is not in it.";

/** Owns compaction: replaces older turns with one rolling summary, written by the session's model, in pieces if need be. */
export function createSummarizingEngine(services: EngineServices): ContextEngine {
  async function compact(params: CompactParams): Promise<CompactResult> {
    const { sessionId, force, runtimeContext, tokenBudget = runtimeContext?.tokenBudget } = params;
    const [history, stored] = [conversationIn(await services.transcript()), new StoredSummary(services, sessionId)];
    const before = await stored.of(history);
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

    const signal = withDeadline(services.compactionSeconds(), params.abortSignal);
    let summary = before?.summary ?? "";
    for (const piece of piecesOf(history.slice(before?.covered, covered), tokenBudget)) {
      const { text, stopReason } = await runtimeContext.llm.complete({
        systemPrompt: [SUMMARIZE, params.customInstructions].filter(Boolean).join("\n"),
        messages: [{ role: "user", content: quoteConversation([...asMessages(summary), ...piece]) }],
        purpose: "summary",
        signal,
      });
      if (stopReason === "length") return { ok: false, compacted: false, reason: "the model's summary was cut off" };
      if (!text.trim()) return { ok: false, compacted: false, reason: "the model returned an empty summary" };
      summary = text;
    }

    const after = await stored.keep(summary, history.slice(0, covered));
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
      return { bootstrapped: true, importedMessages: (await services.transcript()).length };
    },
    ingest: async () => ({ ingested: false }),
    commitTurn: (params) => acknowledgeCommit(services, params),
    async maintain(params) {
      const outcome = params.runtimeContext?.allowDeferredCompactionExecution ? await compact(params) : undefined;
      return { changed: outcome?.compacted ?? false, bytesFreed: 0, rewrittenEntries: 0, reason: outcome?.reason };
    },
    async assemble({ sessionId, messages: given, prompt, tokenBudget }) {
      const history = conversationIn(given);
      const state = await new StoredSummary(services, sessionId).of(history);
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

function contextOf(history: AgentMessage[], state: Summary | undefined): AgentMessage[] {
  return state ? [...asMessages(state.summary), ...history.slice(state.covered)] : history;
}

/** Until the next summary is written, as after an import, the oldest turns that do not fit are left out. */
function fitted(context: AgentMessage[], tokenBudget: number | undefined): AgentMessage[] {
  const summary = context.slice(0, context[0]?.role === "compactionSummary" ? 1 : 0);
  const turns = context.slice(summary.length);
  const taken = estimateTokens([...summary, { role: "user", content: ADDITION }]);
  return [...summary, ...turns.slice(startOfRecentTurns(turns, tokenBudget, 1 - taken / usableTokens(tokenBudget)))];
}
