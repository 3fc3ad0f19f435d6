import { blocksOf } from "../../../domain/engine/messages.ts";
import { usableTokens } from "../../../domain/projection/limits.ts";
import { HOST_TOOL_NAMES } from "../../../domain/turn/tool-names.ts";
import { formatCount, sum } from "../../../support/basics.ts";
import { countTokens } from "../../../support/tokens.ts";
import { tokensIn } from "../../context/messages.ts";
import { reportedTokens } from "../../requests/anatomy.ts";
import { originOfInstruction } from "../../requests/contributions.ts";
import { turnPartsOf } from "../../requests/parts.ts";
import { atMessage, atRequest, type Turn, type TurnRule } from "../evidence.ts";

const MAX_DRIFT = 0.3;
/** Below this, a few tokens of framing would count as drift. */
const MIN_DRIFT_TOKENS = 50;
/** What an engine may fairly add for a message's framing. */
const TOKENS_PER_MESSAGE = 8;
const SMALLEST_WINDOW = 2000;

/** On Codex, `legacy`'s assembly is never sent. */
const isProjected = ({ projection }: Turn): boolean => projection !== undefined && projection.mode !== "none";

/** The runtime's own instructions and tools, which no engine can do anything about. */
function overheadOf({ recording, root }: Turn): number | undefined {
  const parts = turnPartsOf(recording, root.id);
  return parts && sum(parts, ({ source, text }) => (source === "runtime" ? countTokens(text) : 0));
}

const assemblyOverBudget: TurnRule = (turn) => {
  const { assembly, prepared, history, setup } = turn;
  if (!assembly || !prepared || !isProjected(turn)) return undefined;
  const context = tokensIn(assembly.messages);
  const added = prepared.instructions.filter(({ source }) =>
    ["addition", "hook"].includes(originOfInstruction(source)),
  );
  const instructions = sum(added, ({ text }) => countTokens(text));
  const tools = sum(prepared.tools, (tool) => (HOST_TOOL_NAMES.has(tool.name) ? 0 : countTokens(JSON.stringify(tool))));
  const [total, budget, usable] = [context + instructions + tools, setup.tokenBudget, usableTokens(setup.tokenBudget)];
  if (total <= usable) return undefined;

  const newest = tokensIn(history.slice(history.findLastIndex(({ role }) => role === "user")));
  const unavoidable = newest > usable && total - newest <= usable;
  const limit = total > budget ? "" : `the ${formatCount(usable)} that are usable of `;
  return {
    rule: "over-budget",
    severity: total > budget ? "error" : "warning",
    blame: unavoidable ? "input" : "engine",
    message:
      `The assembly (${formatCount(context)}), plugin instructions (${formatCount(instructions)}) and plugin tools ` +
      `(${formatCount(tools)}) come to ${formatCount(total)} tokens, over ${limit}the budget of ${formatCount(budget)}.`,
    fix: unavoidable
      ? `The previous exchange alone has ${formatCount(newest)} tokens. Raise the budget, or shorten large tool results.`
      : "Fit the assembly to tokenBudget less a reserve for instructions, tools and the reply.",
    place: atMessage(turn, "inAssembly", undefined),
  };
};

/** The last call's usage is the size of the context. A turn's running total counts it once for every call. */
const requestOverBudget: TurnRule = (turn) => {
  const { recording, root, requests, setup, assembly } = turn;
  const request = requests.at(-1);
  const used = reportedTokens(recording, request);
  if (!request || !used || recording.last("native-compaction", root.id)) return undefined;
  const window = recording.output(recording.last("model-turn", root.id))?.contextWindow ?? Infinity;
  const conversation = used > setup.tokenBudget ? used - (overheadOf(turn) ?? used) : 0;
  const enginesDoing = isProjected(turn) && tokensIn(assembly?.messages ?? []) > setup.tokenBudget;
  if (used <= window && (conversation <= setup.tokenBudget || enginesDoing)) return undefined;
  return {
    rule: "over-budget",
    severity: used > window ? "error" : "warning",
    blame: "codex",
    message:
      used > window
        ? `The last request had ${formatCount(used)} tokens, over the model's window of ${formatCount(window)}, and nothing compacted it.`
        : `The last request had ${formatCount(conversation)} tokens of conversation, over the budget of ${formatCount(setup.tokenBudget)}, and nothing compacted it.`,
    fix: "Codex does not know the engine's budget: lower model_auto_compact_token_limit, or use the structured projection.",
    place: atRequest(request),
  };
};

const estimateDrift: TurnRule = (turn) => {
  const { assembly } = turn;
  if (!assembly || !isProjected(turn)) return undefined;
  const { messages, estimatedTokens: estimate, systemPromptAddition } = assembly;
  const counted = tokensIn(messages);
  const isFar = (count: number): boolean => Math.abs(estimate - count) > Math.max(count * MAX_DRIFT, MIN_DRIFT_TOKENS);
  if (!isFar(counted)) return undefined;

  // Engines differ on whether these count, so an estimate is only too high when it is above all of them together.
  const blocks = messages.flatMap(blocksOf);
  const thinking = sum(blocks, (block) => (block.type === "thinking" ? countTokens(String(block.thinking)) : 0));
  const most = counted + thinking + countTokens(systemPromptAddition ?? "") + messages.length * TOKENS_PER_MESSAGE;
  const hasImages = blocks.some(({ type }) => type === "image");
  if (estimate > counted && (hasImages || estimate <= most || !isFar(most))) return undefined;

  const overhead = overheadOf(turn);
  return {
    rule: "estimate-drift",
    severity: "warning",
    blame: "engine",
    weight: Math.abs(estimate - counted),
    message:
      `The engine estimated ${formatCount(estimate)} tokens for messages that count ${formatCount(counted)}` +
      (overhead ? `, and the runtime added ${formatCount(overhead)} of its own.` : "."),
    fix: "Estimate from the returned messages, tool calls included. Characters ÷ 4 is several times too low for CJK text.",
    place: atMessage(turn, "inAssembly", undefined),
  };
};

/** Another tokenizer can count a quarter less, and a server may skip tools. Neither stops at a power of two. */
export function looksTruncated(reported: number, counted: { messages: number; tools: number }): boolean {
  const isWindowSized =
    reported >= SMALLEST_WINDOW && Math.abs(reported / 2 ** Math.round(Math.log2(reported)) - 1) < 0.002;
  const floor = isWindowSized ? (counted.messages + counted.tools) * 0.75 : counted.messages * 0.6;
  return reported < floor && counted.messages >= SMALLEST_WINDOW;
}

const inputTruncated: TurnRule = ({ recording, root, requests }) => {
  const request = requests.at(-1);
  const [reported, parts] = [reportedTokens(recording, request), turnPartsOf(recording, root.id)];
  if (!request || !reported || !parts) return undefined;
  const tools = sum(parts, ({ role, text }) => (role === "tools" ? countTokens(text) : 0));
  // Servers leave out the reasoning of earlier turns.
  const messages = sum(parts, ({ role, text }) => (role === "tools" || role === "reasoning" ? 0 : countTokens(text)));
  if (!looksTruncated(reported, { messages, tools })) return undefined;
  return {
    rule: "input-truncated",
    severity: "error",
    blame: "model",
    weight: messages + tools - reported,
    message: `The request had about ${formatCount(messages + tools)} tokens, and the model's server says that it read ${formatCount(reported)}.`,
    fix: "Raise the server's context window (for ollama, OLLAMA_CONTEXT_LENGTH), and tell Codex the same as model_context_window.",
    place: atRequest(request),
  };
};

export const SIZE_RULES = [assemblyOverBudget, requestOverBudget, estimateDrift, inputTruncated];
