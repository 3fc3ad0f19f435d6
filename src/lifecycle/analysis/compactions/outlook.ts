import { threadAuditItem } from "../../domain/audit.ts";
import type { AssembleResult } from "../../domain/engine/contract.ts";
import { fullTextOf, isSummary, type AgentMessage } from "../../domain/engine/messages.ts";
import { parsePrompt } from "../../domain/projection/format.ts";
import { contentsAfter, planProjection, type BoundThread, type Projection } from "../../domain/projection/plan.ts";
import { isEncryptedSummary, type HistoryItem } from "../../domain/requests/items.ts";
import { derived } from "../../support/derived.ts";
import type { Entry, Turn } from "../conversation/conversation.ts";
import { partsOf, type RequestPart } from "../requests/parts.ts";

// Between a compaction and the next message no request shows what is left, so it is inferred from the audits.

type Part = Pick<RequestPart, "source" | "text">;

/** What the next request would hold, were a message sent now. */
export interface Outlook {
  parts: Part[];
  /** It also holds something that cannot be read. */
  opaque: boolean;
  /** Codex's thread is left behind, with all that it kept. */
  leavesThread: boolean;
}

const NO_THREAD = { unusable: "there is none" };

function partsOfThread(items: HistoryItem[]): Part[] {
  return items.map(threadAuditItem).flatMap(({ kind, text }): Part[] => {
    return kind === "instructions" ? [] : [{ source: kind === "summary" ? "native-summary" : "thread", text }];
  });
}

const partsOfAssembly = (messages: AgentMessage[]): Part[] =>
  messages.map((message) => ({
    source: isSummary(message) ? "engine-summary" : "assembly",
    text: fullTextOf(message),
  }));

/** What a projection sends of an assembly: a text projection leaves out tool calls' arguments, and has a cap. */
function partsOfProjection({ promptText, items }: Projection, { messages }: AssembleResult): Part[] {
  if (items.length > 0) return partsOfAssembly(messages);
  return partsOfAssembly((parsePrompt(promptText)?.sections ?? []).map(({ role, text }) => ({ role, content: text })));
}

/** Codex's thread as the last turn left it, or as the newest of `compactions` that changed it did. */
function threadAfter(turn: Turn, compactions: Entry[]): Omit<Outlook, "leavesThread"> {
  const native = compactions
    .map((entry) => entry.last("native-compaction")?.output)
    .findLast((outcome) => outcome?.compacted);
  if (native)
    return { parts: partsOfThread(native.change?.after ?? []), opaque: typeof native.change?.summary !== "string" };

  const sent = partsOf(turn);
  const replies = turn.said.map((message): Part => ({
    source: "thread",
    text: fullTextOf(message),
  }));
  const held = (sent ?? [])
    .filter(({ source }) => source !== "runtime")
    .map(({ source, text }): Part => ({ source: source.endsWith("summary") ? source : "thread", text }));
  return { parts: [...held, ...replies], opaque: sent?.some(({ item }) => item && isEncryptedSummary(item)) ?? true };
}

/** The built-in runtime has no thread. It sends the assembly, of a transcript that it may have compacted itself. */
function builtinOutlook(compactions: Entry<"compaction">[], assembly: AssembleResult): Part[] {
  const last = compactions.findLast(({ root }) => root.output?.compacted);
  const change = last?.last("assemble") ? undefined : last?.last("native-compaction")?.output?.change;
  if (!change) return partsOfAssembly(assembly.messages);
  return partsOfAssembly(change.after.map(threadAuditItem).map(({ role, text }) => ({ role, content: text })));
}

/** Undefined when no turn came before the compaction. */
export const outlookAfter = derived(inferOutlook, { keepLast: 4 });

function inferOutlook(compaction: Entry<"compaction">): Outlook | undefined {
  const { conversation } = compaction;
  const turn = conversation.turns.findLast(({ id }) => id < compaction.id);
  // Only Turnscope's own projection can be foretold.
  if (!turn || !conversation.has("host")) return undefined;
  const compactions = conversation.ofKind("compaction").filter(({ id }) => id > turn.id && id <= compaction.id);
  const { said, assembly: used } = turn;
  const history = [...turn.history, ...said];
  const assembly = compactions.map((entry) => entry.assembly).findLast(Boolean) ?? {
    estimatedTokens: 0,
    ...used,
    messages: used ? [...used.messages, ...said] : history,
  };
  const instructions: Part[] = [
    ...(partsOf(turn) ?? [])
      .filter(({ source, origin }) => source === "runtime" || origin === "hook")
      .map(({ source, text }) => ({ source, text })),
    { source: "addition", text: assembly.systemPromptAddition ?? "" },
  ];
  const isUnseen = (entry: Entry): boolean =>
    entry.engine !== undefined &&
    entry.last("compact")?.output?.compacted === true &&
    !entry.assembly &&
    !entry.last("native-compaction")?.input.delegated;
  if (compactions.some(isUnseen)) return { parts: instructions, opaque: true, leavesThread: true };
  if (turn.last("thread")?.output?.action === "none") {
    const parts = [...instructions, ...builtinOutlook(compactions, assembly)];
    return { parts, opaque: false, leavesThread: true };
  }

  const plan = (
    of: Turn | Entry<"compaction">,
    assembled?: AssembleResult,
    bound: BoundThread = NO_THREAD,
  ): Projection => {
    const { engine, projection: requested, tokenBudget } = of.root.input.setup;
    const engineId = of.engine?.id ?? engine;
    return planProjection({ prompt: "", history, assembly: assembled, engineId, requested, tokenBudget }, bound);
  };
  // The recorded digest of the thread is of text that the recording may have masked, so it is worked out again.
  const next = plan(compaction, assembly, { contents: contentsAfter(plan(turn, used).contents, said) });
  const leavesThread = next.newThread !== undefined;
  const thread = leavesThread ? { parts: [], opaque: false } : threadAfter(turn, compactions);
  const parts = [...instructions, ...thread.parts, ...partsOfProjection(next, assembly)];
  return { parts, opaque: thread.opaque, leavesThread };
}
