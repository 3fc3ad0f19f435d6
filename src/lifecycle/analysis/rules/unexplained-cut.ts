import type { GatewaySetup } from "../../domain/gateway.ts";
import { setting } from "../../domain/settings/gateway-settings.ts";
import type { Sized } from "../../domain/sized.ts";
import { formatCount, sum } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import { Conversation } from "../conversation/conversation.ts";
import type { Hit } from "../findings/finding.ts";
import type { Rule } from "../findings/rule.ts";
import { sizedCallsIn, sizedCallsOf, type SizedCall } from "../findings/spending.ts";
const SHARP = { share: 0.3, tokens: 10_000 };
/** OpenClaw takes old images out with no mark, and none costs more than this. */
const MOST_TOKENS_PER_IMAGE = 5000;

/** Whether the config has OpenClaw, an engine or the provider drop things with no mark in the transcript. */
function isConfigured({ engine, prunes, limitsHistory }: GatewaySetup, { provider }: SizedCall): boolean {
  return engine !== undefined || limitsHistory || (prunes ?? provider === "anthropic");
}

/** Many calls share one list, so its items are counted once. */
const imagesUpTo = derived((_items: Sized[]) => [0]);

function imagesIn(items: Sized[], length: number): number {
  const counts = imagesUpTo(items);
  for (let at = counts.length - 1; at < length; at += 1)
    counts.push((counts[at] ?? 0) + (items[at]?.images?.length ?? 0));
  return counts[length] ?? 0;
}

/** How much less the later of two calls was sent than can be accounted for. */
function missingBetween(before: SizedCall, now: SizedCall, conversation: Conversation): number {
  const fall = before.tokens - now.tokens;
  const [turn, earlier] = [conversation.turn(now.turn), conversation.turn(before.turn)];
  // Whatever is on record, from a pruning to a new thread, begins a new list of items.
  const isUnchanged = now.sent && now.sent.earlier.items === before.sent?.earlier.items && now.model === before.model;
  if (fall < SHARP.tokens || !turn || !earlier || turn.engine || !now.sent || !isUnchanged) return 0;
  const { gateway } = conversation.source.around ?? {};
  const { doubt } = turn.root.indexed?.held ?? {};
  if (!now.sent.ofThread && (doubt?.tokens === undefined || (gateway && isConfigured(gateway, now)))) return 0;
  const { earlier: history, own } = now.sent;
  const images = imagesIn(history.items, history.length) + imagesIn(own, own.length);
  // What the model thought in a turn is not sent in the next.
  const thought = earlier === turn ? 0 : sum(sizedCallsIn(earlier), ({ usage }) => usage.output);
  return fall - thought - images * MOST_TOKENS_PER_IMAGE;
}

export const unexplainedCut: Rule = {
  id: "unexplained-cut",
  version: 1,
  needs: ["usage"],
  scope: "session",
  check({ conversation }) {
    // A wake may have a lighter context by design.
    const calls = sizedCallsOf(conversation).filter(({ kind }) => kind === "chat" || kind === "subagent");
    return calls.flatMap((now, at): Hit[] => {
      const [earlier, before, next = now] = [calls[at - 2], calls[at - 1], calls[at + 1]];
      if (!before) return [];
      // One count that is out of line with both its neighbours is the provider's slip.
      const isSlip = next.tokens > before.tokens * 0.9 || (earlier && Math.abs(now.tokens / earlier.tokens - 1) < 0.1);
      const least = Math.max(SHARP.tokens, before.tokens * SHARP.share);
      if (isSlip || missingBetween(before, now, conversation) < least) return [];
      const tokens = before.tokens - now.tokens;
      return [
        {
          severity: "warning",
          blame: "input",
          weight: tokens,
          cost: { tokens },
          message: `The context fell from ${formatCount(before.tokens)} to ${formatCount(now.tokens)} tokens in turn ${now.turn}, with no compaction, reset or pruning on record.`,
          fix: `Look for what trims the history: ${setting("plugins.slots.contextEngine")}, ${setting("agents.defaults.contextPruning.mode")}, a channel's historyLimit, or a proxy. The recorder would show what went.`,
          place: { rootId: now.rootId, view: "transcript" },
        },
      ];
    });
  },
};
