import { MIN_USABLE_TOKENS, usableTokens } from "../../domain/projection/limits.ts";
import { contextTokensOf } from "../../domain/settings/gateway-settings.ts";
import { policyOf } from "../../domain/settings/hosts.ts";
import { harnessIdFor } from "../../domain/settings/selection.ts";
import { formatCount } from "../../support/basics.ts";
import { tokensIn } from "../context/messages.ts";
import { reportedTokens } from "../conversation/steps.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atMessage, atRequest } from "../findings/links.ts";
import { isProjected, overheadOf, pluginTokensIn, windowOf } from "../findings/request-size.ts";
import type { Rule } from "../findings/rule.ts";

/** Two fair counts of one text differ by this much. */
const WITHIN_COUNTING = 1.05;

/** An engine is at fault only for what it took on, and could have done. `fixed` is its instructions and tools. */
function excuseFor(
  { turn, transcript }: TurnEvidence,
  { context, fixed, budget }: Record<"context" | "fixed" | "budget", number>,
): { fix: string; isDelegated?: true } | undefined {
  const { history, engine } = turn;
  const usable = usableTokens(budget);
  const newest = tokensIn(history.slice(history.findLastIndex(({ role }) => role === "user")));
  const added = Math.max(0, context - transcript.tokens);
  if (newest > usable && context + fixed - newest <= usable)
    return {
      fix: `The previous exchange alone has ${formatCount(newest)} tokens. Raise the budget, or shorten large tool results.`,
    };
  // No assembly could have fitted. That excuses nothing once the budget has room for the whole reserve.
  if (fixed + newest > budget && context <= budget && usable < MIN_USABLE_TOKENS)
    return { fix: "This budget has no room for the plugin's instructions and tools beside one exchange. Raise it." };
  if (!engine?.ownsCompaction && transcript.tokens > usable && added + fixed <= usable)
    return {
      isDelegated: true,
      fix: "The history is that large, and the engine leaves compaction to the runtime. Compact, or raise the budget.",
    };
  return undefined;
}

function inAssembly(evidence: TurnEvidence): Hit | undefined {
  const {
    turn,
    assembly,
    input: { setup },
  } = evidence;
  if (!assembly || (!turn.prepared && turn.conversation.has("host")) || !isProjected(turn)) return undefined;
  const context = evidence.assembled.tokens;
  const { instructions, tools } = pluginTokensIn(turn);
  const [total, budget, usable] = [context + instructions + tools, setup.tokenBudget, usableTokens(setup.tokenBudget)];
  // The reserve is there for instructions and tools.
  if (context <= usable * WITHIN_COUNTING && total <= budget) return undefined;

  const limit = total > budget ? "" : `the ${formatCount(usable)} that are usable of `;
  const excuse = excuseFor(evidence, { context, fixed: instructions + tools, budget });
  return {
    severity: total > budget && !excuse?.isDelegated ? "error" : "warning",
    blame: excuse ? "input" : "engine",
    message:
      `The assembly (${formatCount(context)}), plugin instructions (${formatCount(instructions)}) and plugin tools ` +
      `(${formatCount(tools)}) come to ${formatCount(total)} tokens, over ${limit}the budget of ${formatCount(budget)}.`,
    fix: excuse?.fix ?? "Fit the assembly to tokenBudget less a reserve for instructions, tools and the reply.",
    place: atMessage(turn, "inAssembly", undefined),
  };
}

/** The last call's usage is the size of the context. A turn's running total counts it once for every call. */
function inRequest(evidence: TurnEvidence): Hit | undefined {
  const {
    turn,
    input: { setup },
  } = evidence;
  // A session file gives neither a budget nor a window.
  const request = setup.tokenBudget > 0 ? turn.requests.at(-1) : undefined;
  const used = reportedTokens(request);
  if (!request || !used || turn.last("native-compaction")) return undefined;
  const window = windowOf(turn) ?? Infinity;
  const conversation = used > setup.tokenBudget ? used - (overheadOf(turn) ?? used) : 0;
  const enginesDoing = conversation > 0 && isProjected(turn) && evidence.assembled.tokens > setup.tokenBudget;
  // A gateway's request has them already.
  const extra = turn.conversation.has("host") ? policyOf(setup).extraRequestTokens : 0;
  const overflows = used + extra > window;
  const inOpenClaw =
    extra > 0 ? ` and about ${formatCount(used + extra)} with OpenClaw's own instructions and tools,` : "";
  if (!overflows && (conversation <= setup.tokenBudget || enginesDoing)) return undefined;
  const isOnCodex = harnessIdFor(setup) === "codex";
  return {
    severity: overflows ? "error" : "warning",
    blame: isOnCodex ? "codex" : "input",
    message: overflows
      ? `The last request had ${formatCount(used)} tokens,${inOpenClaw} over the model's window of ${formatCount(window)}, and nothing compacted it.`
      : `The last request had ${formatCount(conversation)} tokens of conversation, over the budget of ${formatCount(setup.tokenBudget)}, and nothing compacted it.`,
    fix: isOnCodex
      ? "Codex does not know the engine's budget: lower model_auto_compact_token_limit, or use the structured projection."
      : `Send /compact, or set a lower ${contextTokensOf(setup)} so that it compacts sooner.`,
    place: atRequest(request),
  };
}

const id = "over-budget";
export const overBudget: Rule[] = [
  { id, version: 5, needs: ["assembly"], scope: "turn", check: inAssembly },
  { id, version: 3, needs: ["usage"], scope: "turn", check: inRequest },
];
