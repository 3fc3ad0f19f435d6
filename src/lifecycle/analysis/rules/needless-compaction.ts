import { configuredWindow } from "../../domain/gateway.ts";
import { setting } from "../../domain/settings/gateway-settings.ts";
import type { Cost } from "../../domain/views/cost.ts";
import { formatCount, formatShare, sum } from "../../support/basics.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import { callsAround, sizesOf, spentOnCuts, type Cut } from "../findings/cuts.ts";
import { refusalsIn } from "../findings/failures.ts";
import type { Hit } from "../findings/finding.ts";
import { windowOf } from "../findings/request-size.ts";
import type { Rule } from "../findings/rule.ts";
import type { SizedCall } from "../findings/spending.ts";
/** OpenClaw compacts at three quarters of a window or later, and Codex at nine tenths. */
const EARLY_SHARE = 1 / 3;
const MIN_TOKENS = 20_000;
const MIN_FREED_TOKENS = 2000;
/** Less than this cannot hold the exchange in hand beside a summary. */
const NEXT_TO_NOTHING = { tokens: 5000, share: 0.1 };

const claimsOf = ({ step }: Cut): { tokensBefore?: number; tokensAfter?: number } =>
  (step.kind === "compact" && step.output?.result) || {};

/** The last request, with what came after it, or the size of what was compacted if that is more. */
function sizeBefore(cut: Cut, last: SizedCall): number {
  const { sent } = last;
  const since = sent ? sum(sent.earlier.items.slice(sent.earlier.length), ({ bytes }) => bytes) : 0;
  return Math.max(last.tokens + estimateTokensIn(since), estimateTokensIn(sizesOf(cut).before));
}

/** Nobody asked for it, and no failure or change of model forced it. */
function isUnforced(cut: Cut): boolean {
  const { entry, turn, isAutomatic } = cut;
  const [{ before, after }, near] = [callsAround(cut), entry.conversation.turn(turn)];
  const isSameModel = !after[0] || after[0].model === before.at(-1)?.model;
  return (
    isAutomatic && entry.root.indexed?.trigger !== "manual" && isSameModel && (!near || refusalsIn(near).length === 0)
  );
}

function freedBy(cut: Cut): number {
  const { before, after } = callsAround(cut);
  const [was, is] = [before.at(-1), after[0]];
  return was && is ? Math.max(0, was.tokens - is.tokens) : estimateTokensIn(sizesOf(cut).dropped);
}

const costOf = (cut: Cut): Cost => ({ ...spentOnCuts([cut]), tokens: freedBy(cut) });

function miscounted(cut: Cut, size: number, calls: SizedCall[]): Hit | undefined {
  const claimed = claimsOf(cut).tokensBefore ?? 0;
  if (claimed < size * 2 || claimed - size < MIN_TOKENS) return undefined;
  const ofTurn = calls.filter(({ turn }) => turn === calls.at(-1)?.turn);
  const isSum = Math.abs(sum(ofTurn, ({ tokens }) => tokens) / claimed - 1) < 0.15;
  return {
    severity: "warning",
    blame: cut.blame,
    subject: "miscounted",
    cost: costOf(cut),
    message:
      `The compaction at turn ${cut.turn} was made for ${formatCount(claimed)} tokens, when the context had about ${formatCount(size)}.` +
      (isSum ? ` That is the sum of the turn's ${ofTurn.length} requests.` : ""),
    fix: "Judge a context's size by its last request, and never by a turn's summed usage. Update OpenClaw or the engine, whichever asked for it.",
    place: cut.place,
  };
}

function windowAt({ entry: { conversation }, turn, layer }: Cut, last: SizedCall): number | undefined {
  const configured = configuredWindow(conversation.source.around?.gateway, last);
  const near = conversation.turn(turn);
  return layer === "codex" ? near && windowOf(near) : (configured?.contextTokens ?? configured?.contextWindow);
}

/** In our own sessions a low limit is how a compaction is brought about. An engine has a threshold of its own. */
function earlinessOf(cut: Cut): { size: number; window: number } | undefined {
  const last = callsAround(cut).before.at(-1);
  const { conversation } = cut.entry;
  const window = last && !conversation.has("host") && !cut.entry.engine ? windowAt(cut, last) : undefined;
  const size = last && window && last.tokens < window * EARLY_SHARE ? sizeBefore(cut, last) : Infinity;
  return window && size < Math.min(window * EARLY_SHARE, window - 2 * MIN_TOKENS) && isUnforced(cut)
    ? { size, window }
    : undefined;
}

function tooEarly(cut: Cut): Hit | undefined {
  const early = earlinessOf(cut);
  // A transcript does not always say that a person asked for one, so one alone proves nothing.
  if (
    !early ||
    freedBy(cut) < MIN_FREED_TOKENS ||
    (cut.layer === "engine" && !(cut.previous && earlinessOf(cut.previous)))
  )
    return undefined;
  return {
    severity: "warning",
    blame: cut.blame,
    subject: "early",
    cost: costOf(cut),
    message: `The compaction at turn ${cut.turn} came at about ${formatCount(early.size)} tokens, ${formatShare(early.size / early.window)} of a window of ${formatCount(early.window)}.`,
    fix:
      cut.layer === "codex"
        ? "Raise Codex's model_auto_compact_token_limit, or leave it out."
        : `Look for a low ${setting("agents.defaults.compaction.maxActiveTranscriptBytes")}, or a low threshold in the engine's settings.`,
    place: cut.place,
  };
}

/** OpenClaw's own compaction keeps a tail, so this is about what an engine did or claims. */
function tooDeep(cut: Cut): Hit | undefined {
  if (cut.layer !== "engine") return undefined;
  const [{ tokensBefore, tokensAfter }, sizes] = [claimsOf(cut), sizesOf(cut)];
  const isSeen = cut.entry.engine !== undefined && sizes.before > 0;
  const [before = 0, after] = isSeen ? [sizes.before, sizes.after].map(estimateTokensIn) : [tokensBefore, tokensAfter];
  const isDeep =
    after && before >= MIN_TOKENS && after < Math.min(NEXT_TO_NOTHING.tokens, before * NEXT_TO_NOTHING.share);
  if (!isDeep || !isUnforced(cut)) return undefined;
  return {
    severity: "warning",
    blame: cut.blame,
    subject: "deep",
    weight: before,
    cost: { tokens: before - after },
    message: `The compaction at turn ${cut.turn} folded ${formatCount(before)} tokens into ${formatCount(after)}, far more than it had to.`,
    fix: `Have the engine stop once it is under its threshold, and keep a longer tail. OpenClaw's own keeps ${setting("agents.defaults.compaction.keepRecentTokens")}.`,
    place: cut.place,
  };
}

export const needlessCompaction: Rule = {
  id: "needless-compaction",
  version: 1,
  needs: [],
  scope: "compaction",
  check(cut) {
    const { before } = callsAround(cut);
    const last = before.at(-1);
    const isOverclaimed = last && (claimsOf(cut).tokensBefore ?? 0) >= last.tokens * 2 && isUnforced(cut);
    return (isOverclaimed && miscounted(cut, sizeBefore(cut, last), before)) || tooEarly(cut) || tooDeep(cut);
  },
};
