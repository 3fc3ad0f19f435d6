import { isSummary, type AgentMessage } from "../../../domain/engine/messages.ts";
import { parsePrompt } from "../../../domain/projection/format.ts";
import { withoutTrailingPrompt } from "../../../domain/projection/text.ts";
import type { ViewLink } from "../../../domain/views/link.ts";
import { formatCount, plural, sum } from "../../../support/basics.ts";
import { countTokens } from "../../../support/tokens.ts";
import { describe, halfPairsIn, listed, outlinesOf, quote, tokensIn, wordsOf } from "../../context/messages.ts";
import { assemblyOf } from "../../conversation/entry.ts";
import { INSTRUCTION_SOURCES, instructionsOf } from "../../requests/instructions.ts";
import { partsOf, turnPartsOf } from "../../requests/parts.ts";
import { atMessage, atRequest, atStep, type Turn, type TurnRule } from "../evidence.ts";

// What is lost, or piles up, between the engine's assembly and the request.

/** A hook's text that is shorter than this is a label, not a block. */
const MIN_WRAPPER_CHARS = 200;

/** What the projection was given: the assembly, the user's edit of it or, without one, the history. */
function projected({ recording, root, history, assembly }: Turn): AgentMessage[] {
  return (assembly ?? assemblyOf(recording, root.id))?.messages ?? history;
}

const projectionLoss: TurnRule = (turn) => {
  const { loss, items = [] } = turn.projection ?? {};
  if (!loss) return undefined;
  const messages = projected(turn);
  // Half a tool pair cannot be sent as an item at all, which is a finding of its own.
  const halves = new Set(items.length > 0 ? halfPairsIn(outlinesOf(messages)).map(({ index }) => index) : []);
  const [dropped = [], truncated = []] = [loss.dropped, loss.truncated].map((all) =>
    all.filter((at) => !halves.has(at)),
  );
  const lost = [...dropped, ...truncated].toSorted((a, b) => a - b);
  if (lost.length === 0) return undefined;

  const summary = lost.find((index) => messages[index] && isSummary(messages[index]));
  const droppedTokens = tokensIn(dropped.flatMap((index) => messages[index] ?? []));
  const losses = [
    dropped.length > 0 && `left out ${plural(dropped.length, "message")} (${formatCount(droppedTokens)} tokens)`,
    truncated.length > 0 && `cut ${plural(truncated.length, "message")} short`,
  ];
  return {
    rule: "projection-loss",
    severity: summary === undefined ? "warning" : "error",
    blame: "projection",
    weight: droppedTokens,
    message:
      `Of ${formatCount(tokensIn(messages))} assembled tokens, the projection ${losses.filter(Boolean).join(" and ")}` +
      (summary === undefined ? "." : ", a summary among them."),
    evidence: listed(
      lost,
      (index) => `${truncated.includes(index) ? "cut" : "left out"}: ${describe(messages[index])}`,
    ),
    fix: "Assemble less than the cap of four characters for each usable token, raise the budget, or use the structured projection.",
    place: atMessage(turn, "inAssembly", summary ?? lost[0]),
  };
};

const summarySpared: TurnRule = (turn) => {
  const { mode, loss } = turn.projection ?? {};
  const lastDropped = loss?.dropped.at(-1);
  if (lastDropped === undefined || (mode !== "per-turn" && mode !== "thread-bootstrap")) return undefined;
  const messages = projected(turn);
  const dropped = new Set(loss?.dropped);
  const index = messages.findIndex((message, at) => at < lastDropped && !dropped.has(at) && isSummary(message));
  if (index < 0) return undefined;
  return {
    rule: "summary-spared",
    severity: "warning",
    blame: "projection",
    message:
      `OpenClaw would cut the oldest text to fit its cap and lose the summary of ${formatCount(tokensIn(messages.slice(index, index + 1)))} tokens; ` +
      `Turnscope kept it and left out ${plural(dropped.size, "other message")}.`,
    fix: "Assemble less than the cap, so that nothing has to be cut.",
    place: atMessage(turn, "inAssembly", index),
  };
};

const contextlessThread: TurnRule = (turn) => {
  const { recording, root, projection, prompt, requests } = turn;
  const thread = recording.last("thread", root.id);
  if (!thread || !projection || recording.output(thread)?.action !== "started") return undefined;
  const context = withoutTrailingPrompt(projected(turn), prompt).filter(
    (message) => !message.excludeFromContext && wordsOf(message).trim() !== "",
  );
  const [request] = requests;
  const hasContext =
    (request && partsOf(recording, request))?.some(
      ({ source }) => !["runtime", "addition", "prompt"].includes(source),
    ) ??
    (projection.items.length > 0 || parsePrompt(projection.promptText) !== undefined);
  if (context.length === 0 || hasContext) return undefined;
  return {
    rule: "contextless-thread",
    severity: "error",
    blame: "projection",
    message: `A new thread began with the prompt alone, although ${plural(context.length, "message")} (${formatCount(tokensIn(context))} tokens) had been assembled for it.`,
    fix: "Raise the budget so that the newest messages fit the projection, then start a new thread with a new epoch.",
    place: request ? atRequest(request) : atStep(thread),
  };
};

const earlierProjections: TurnRule = ({ recording, root, requests }) => {
  const [request, parts = []] = [requests.at(-1), turnPartsOf(recording, root.id)];
  const stale = parts.filter(({ origin }) => origin === "stale");
  if (!request || !stale[0]) return undefined;
  const tokens = sum(stale, ({ text }) => countTokens(text));
  const count = new Set(stale.map(({ segment }) => segment)).size;
  return {
    rule: "accumulating-context",
    severity: "warning",
    blame: "projection",
    weight: tokens,
    message: `Codex's thread still holds ${plural(count, "earlier projection")}, which add${count === 1 ? "s" : ""} ${formatCount(tokens)} tokens to the request.`,
    fix: "Use the structured projection, or have the engine ask for thread_bootstrap with an epoch.",
    place: atRequest(request, parts.indexOf(stale[0])),
  };
};

const repeatedWrapper: TurnRule = ({ recording, root, requests }) => {
  const [request, parts = []] = [requests.at(-1), turnPartsOf(recording, root.id)];
  const wrappers = parts.filter(
    ({ origin, role, text }) => origin === "hook" && role === "user" && text.length >= MIN_WRAPPER_CHARS,
  );
  const copies = [...Map.groupBy(wrappers, ({ detail }) => detail).values()].find(({ length }) => length > 1);
  if (!request || !copies?.[0]) return undefined;
  const tokens = sum(copies, ({ text }) => countTokens(text));
  return {
    rule: "accumulating-context",
    severity: "warning",
    blame: "engine",
    weight: tokens,
    message: `The text of ${copies[0].detail} stays in Codex's thread with each prompt: the request has it ${copies.length} times, for ${formatCount(tokens)} tokens.`,
    fix: "Return text that does not change as prependSystemContext, which is sent once.",
    place: atRequest(request, parts.indexOf(copies[0])),
  };
};

const instructionNotDelivered: TurnRule = ({ recording, root, assembly, prepared, requests }) => {
  const views = instructionsOf(recording, root.id);
  const common = { rule: "instruction-not-delivered", severity: "error" } as const;
  const atPart = (index: number): ViewLink => ({
    rootId: root.id,
    spanId: requests.at(-1)?.id,
    view: "instructions",
    row: { list: "instructions", id: root.id, index },
  });

  const missing = views.find(({ delivery }) => delivery === "missing");
  if (missing) {
    return {
      ...common,
      blame: "codex",
      subject: missing.source,
      message: `The instructions from ${INSTRUCTION_SOURCES[missing.source]}, ${quote(missing.text)}, are not in the request.`,
      fix: "Codex ignores new instructions on a thread that it already has. Start a new thread with /new, and check Codex's version.",
      place: atPart(views.indexOf(missing)),
    };
  }
  const addition = assembly?.systemPromptAddition?.trim();
  const replacement = views.findIndex(({ source }) => source === "hook-replace");
  if (!addition || !prepared || prepared.instructions.some(({ text }) => text.includes(addition))) return undefined;
  return {
    ...common,
    blame: "engine",
    message: `A hook's systemPrompt took the place of the engine's systemPromptAddition, ${quote(addition)}.`,
    fix: "Return prependSystemContext or appendSystemContext from before_prompt_build, which add rather than replace.",
    place: atPart(Math.max(0, replacement)),
  };
};

export const PROJECTION_RULES = [
  projectionLoss,
  summarySpared,
  contextlessThread,
  earlierProjections,
  repeatedWrapper,
  instructionNotDelivered,
];
