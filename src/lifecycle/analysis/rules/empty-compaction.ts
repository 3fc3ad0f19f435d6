import type { ViewLink } from "../../domain/views/link.ts";
import { formatCount, sum } from "../../support/basics.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import { compactionsOf, turnAfter, type Compaction } from "../compactions/compactions.ts";
import { freedLittle, type LayerOutcome } from "../compactions/layers.ts";
import { outlookAfter } from "../compactions/outlook.ts";
import type { Saving } from "../compactions/saving.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { eachAttempt, type Attempt } from "../findings/attempts.ts";
import { itemsOf, perCut, sizesOf, spentOnCuts, type Cut } from "../findings/cuts.ts";
import type { Hit } from "../findings/finding.ts";
import { atAudit } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

/** In a thread with less conversation than this, a fair summary may outweigh what it replaces. */
const MIN_THREAD_TOKENS = 4000;

function byEngine(attempt: Attempt): Hit | undefined {
  const { step, compacted, delegated, claimed, counted, ownsCompaction, hadLittleToFree } = attempt;
  const noDrop = [counted, claimed].find(({ before, after }) => before && after !== undefined && after >= before);
  if (!compacted || delegated || hadLittleToFree || !noDrop) return undefined;
  return {
    severity: "error",
    // Without an engine on record, the compaction came with an imported file.
    blame: ownsCompaction === undefined ? "input" : "engine",
    message: `The engine reported a compaction, but ${noDrop === counted ? "its assembly went" : "by its own figures it went"} from ${formatCount(noDrop.before ?? 0)} to ${formatCount(noDrop.after ?? 0)} tokens.`,
    fix: "Return compacted: false unless the next assembly is smaller. A false success uses up the host's attempts to recover.",
    place: atAudit(step.rootId, step.id),
  };
}

/** What Codex freed does not matter in a thread that the next turn does not use. */
function isLeftBehind(conversation: Conversation, compaction: Compaction): boolean {
  if (compaction.trigger === "auto" || compaction.inFile) return false;
  const next = turnAfter(conversation, compaction);
  const opened = next?.last("thread")?.output;
  if (opened) return opened.action === "started";
  const entry = conversation.entry(compaction.rootId);
  return Boolean(entry?.is("compaction") && outlookAfter(entry)?.leavesThread);
}

function emptyThreadHit({ before, after, encrypted, projections, reported }: Saving, place: ViewLink): Hit {
  const change = (from: number, to: number): string => `from ${formatCount(from)} to ${formatCount(to)} tokens`;
  const summary = encrypted ? " plus an encrypted summary" : "";
  const requests = reported
    ? `, and its requests ${change(reported.before, reported.after)} as the provider counts`
    : "";
  const isProjected = projections > after / 2;
  const survivors = isProjected
    ? `${formatCount(projections)} are earlier projections, which it keeps as user messages`
    : "what is left is the user's messages, which it keeps, and the summary";
  return {
    severity: "warning",
    blame: isProjected ? "projection" : "codex",
    subject: "thread",
    weight: before,
    message: `Codex's compaction freed less than a tenth: the thread's conversation went ${change(before, after)}${summary}${requests}; ${survivors}.`,
    fix: isProjected
      ? "Codex cannot shorten a projection. Have the engine project less, and only once for each thread, as thread_bootstrap does."
      : "Compacting again will not help. Start over with /new, or use an engine that compacts and begins a new thread.",
    place,
  };
}

/** A file's thread is worth counting only if it shrank little, and a large file's is never counted. */
function byCodex(cut: Cut): Hit | undefined {
  if (cut.layer !== "codex") return undefined;
  const { before, after, dropsUnsized } = sizesOf(cut);
  if (cut.step.indexed && (before < MIN_THREAD_TOKENS || after < before / 2)) return undefined;
  const { conversation } = cut.entry;
  const isOwn = ({ spanId }: LayerOutcome): boolean => spanId === cut.step.id;
  const compaction = compactionsOf(conversation).find(({ layers }) => layers.some(isOwn));
  const saving = compaction?.layers.find(isOwn)?.saving ?? {
    before: estimateTokensIn(before),
    after: estimateTokensIn(after),
    freed: dropsUnsized ? undefined : estimateTokensIn(before - after),
    encrypted: cut.summary() === null,
    projections: estimateTokensIn(sum(itemsOf(cut).fates, (each) => each.after?.projection?.bytes ?? 0)),
  };
  const isEmpty = compaction && saving.before >= MIN_THREAD_TOKENS && freedLittle(saving);
  return isEmpty && !isLeftBehind(conversation, compaction)
    ? { ...emptyThreadHit(saving, cut.place), cost: spentOnCuts([cut]) }
    : undefined;
}

/** A session file's compaction that claims no figures still shows what it kept. */
function inFile(cut: Cut): Hit | undefined {
  if (cut.blame !== "input") return undefined;
  const { before, after, dropped, dropsUnsized } = sizesOf(cut);
  if (after < before || dropsUnsized || estimateTokensIn(before) < MIN_THREAD_TOKENS) return undefined;
  if (cut.step.kind !== "compact" || cut.step.output?.result?.tokensAfter) return undefined;
  return {
    severity: "error",
    blame: "input",
    message: `The compaction freed nothing: it dropped ${formatCount(dropped)} bytes, and the context went from ${formatCount(before)} to ${formatCount(after)}.`,
    fix: "Keep fewer recent tokens than the limit that starts a compaction, or it will start again with every turn.",
    place: cut.place,
  };
}

const id = "empty-compaction";
export const emptyCompaction: Rule[] = [
  { id, version: 2, needs: [], scope: "session", check: eachAttempt(byEngine) },
  { id, version: 2, needs: ["thread"], scope: "compaction", check: byCodex },
  { id, version: 1, needs: [], scope: "compaction", check: perCut(inFile) },
];
