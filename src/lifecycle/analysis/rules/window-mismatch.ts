import { configuredWindow } from "../../domain/gateway.ts";
import { isOverflow } from "../../domain/requests/overflow.ts";
import { contextTokensOf } from "../../domain/settings/gateway-settings.ts";
import { formatCount, plural, sum } from "../../support/basics.ts";
import type { Turn } from "../conversation/conversation.ts";
import { placeOfFailure, refusalsIn } from "../findings/failures.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import { outlinesOf } from "../findings/outlines.ts";
import { windowOf } from "../findings/request-size.ts";
import type { Rule } from "../findings/rule.ts";
import { sizedCallsIn } from "../findings/spending.ts";
/** A request that is refused at less than this share of the window shows that the window is wrong. */
const FAR_BELOW = 0.6;

const hasOverflowed = (turn: Turn): boolean => refusalsIn(turn).some(({ error }) => isOverflow({ message: error }));

/** The last request that was answered, and all that was added to it. */
function refusedSizeOf(turn: Turn): number | undefined {
  const last = [turn.turnBefore, turn].flatMap((each) => (each ? sizedCallsIn(each) : [])).at(-1);
  const added = sum(outlinesOf(turn), ({ bytes, images }) => (images ? Infinity : bytes));
  return last && last.tokens + added / 2;
}

/** By the config, unless the model has taken more than that says. Else by the most that it took before it refused. */
function realWindowOf(turns: Turn[], believed: number): { tokens: number; isConfigured: boolean } | undefined {
  const [{ conversation, root }] = turns as [Turn];
  const largest = turns.flatMap((turn) => sizedCallsIn(turn)).reduce((most, { tokens }) => Math.max(most, tokens), 0);
  const configured = configuredWindow(conversation.source.around?.gateway, root.input.setup)?.contextWindow;
  if (configured && configured >= largest)
    return configured < believed ? { tokens: configured, isConfigured: true } : undefined;
  const isEarly = (turn: Turn): boolean =>
    hasOverflowed(turn) && (refusedSizeOf(turn) ?? Infinity) < believed * FAR_BELOW;
  return largest < believed * FAR_BELOW && turns.some(isEarly) ? { tokens: largest, isConfigured: false } : undefined;
}

function hitsOf(turns: Turn[]): Hit[] {
  const [first] = turns as [Turn];
  const [believed, { setup }] = [windowOf(first) ?? 0, first.root.input];
  const real = realWindowOf(turns, believed);
  if (!real) return [];
  const failed = turns.filter(hasOverflowed);
  const has = real.isConfigured
    ? `has ${formatCount(real.tokens)}`
    : `refused a request just above ${formatCount(real.tokens)}`;
  const outcome =
    failed.length > 0
      ? `${plural(failed.length, "turn")} overflowed and failed`
      : "a turn that outgrows that will fail";
  const hit = {
    severity: failed.length > 0 ? "error" : "warning",
    blame: "input",
    subject: setup.model,
    message: `Codex believes in a window of ${formatCount(believed)} tokens, and ${setup.model} ${has}. It never compacts in time, so ${outcome}.`,
    fix: `Set ${contextTokensOf(setup)} to ${real.isConfigured ? real.tokens : "the model's real window"}. Codex is not told of contextWindow. Outside OpenClaw, set model_context_window.`,
  } as const;
  return failed.length > 0
    ? failed.map((turn) => ({ ...hit, place: placeOfFailure(turn) }))
    : [{ ...hit, place: atStep(first.root) }];
}

export const windowMismatch: Rule = {
  id: "window-mismatch",
  version: 1,
  needs: ["thread"],
  scope: "session",
  check({ conversation }) {
    const told = conversation.turns.filter((turn) => windowOf(turn));
    return [...Map.groupBy(told, (turn) => `${turn.root.input.setup.model} ${windowOf(turn)}`).values()].flatMap(
      hitsOf,
    );
  },
};
