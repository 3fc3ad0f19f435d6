import { setting, settingTo } from "../../domain/settings/gateway-settings.ts";
import { wordsIn, type TurnKind } from "../../domain/turn/origin.ts";
import { formatCount, formatShare, head, plural } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import { Conversation, numberOf, type Turn } from "../conversation/conversation.ts";
import { kindOf } from "../conversation/turn-kind.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { isWorthActing, shareOf, sizedCallsIn, spentOn } from "../findings/spending.ts";
import { describeTurns, kindOfMessage, quote } from "../findings/wording.ts";
import { callsIn, ledgerOf } from "../ledger/ledger.ts";
const LARGE_SHARE = 0.3;
/** One job that runs alone is work that somebody ordered. */
const MIN_WAKES = 6;
const SCHEDULE = { shortestMs: 4 * 60_000, jitter: 0.05, onTime: 0.6 };
const CLOCK = /\d\d?:\d\d/;
const TELLING_CHARS = 60;
const WAKES: TurnKind[] = ["heartbeat", "cron", "event"];

/** A scheduler sends the same words each time, but for the time of day. */
const wordingOf = derived((turn: Turn): string => {
  const words = wordsIn(turn.root.input.prompt);
  return CLOCK.test(words) ? head(kindOfMessage(words), TELLING_CHARS) : words;
});

function isRegular(turns: Turn[]): boolean {
  const gaps = turns.slice(1).map(({ root }, at) => root.startedAt - (turns[at]?.root.startedAt ?? 0));
  const usual = gaps.toSorted((a, b) => a - b)[Math.floor(gaps.length / 2)] ?? 0;
  return gaps.filter((gap) => Math.abs(gap - usual) <= usual * SCHEDULE.jitter).length >= gaps.length * SCHEDULE.onTime;
}

/** Those that OpenClaw marks as wakes, and those that come by the clock with a prompt of the operator's own. */
function unattendedIn({ turns }: Conversation): Turn[] {
  const followsPause = ({ root, turnBefore }: Turn): boolean =>
    root.startedAt - (turnBefore?.root.startedAt ?? 0) >= SCHEDULE.shortestMs;
  const unmarked = turns.filter((turn) => kindOf(turn) === "chat" && followsPause(turn));
  const alike = unmarked.length < MIN_WAKES ? [] : [...Map.groupBy(unmarked, (turn) => wordingOf(turn)).values()];
  const scheduled = new Set(alike.filter((each) => each.length >= MIN_WAKES && isRegular(each)).flat());
  return turns.filter((turn) => WAKES.includes(kindOf(turn)) || scheduled.has(turn));
}

function fixFor(wakes: Turn[], hasHistory: boolean): string {
  const rarer = `a longer ${setting("agents.defaults.heartbeat.every")}`;
  if (wakes.filter((turn) => kindOf(turn) === "cron").length > wakes.length / 2)
    return 'Give the cron job sessionTarget: "isolated", so that it runs without the history, or run it less often.';
  return hasHistory
    ? `Set ${settingTo("agents.defaults.heartbeat.isolatedSession", true)}, so that a heartbeat runs without the history. Also try ${rarer}.`
    : `Set ${settingTo("agents.defaults.heartbeat.lightContext", true)}, which leaves out the workspace files, or ${rarer}.`;
}

export const idleSpend: Rule = {
  id: "idle-spend",
  version: 1,
  needs: ["usage"],
  scope: "session",
  check({ conversation }) {
    const wakes = unattendedIn(conversation).filter((turn) => callsIn(turn).length > 0);
    const [first, last] = [wakes[0], wakes.at(-1)];
    if (!first || !last || wakes.length < MIN_WAKES) return undefined;
    const cost = spentOn(wakes.flatMap((turn) => callsIn(turn)));
    const share = shareOf(cost, spentOn(ledgerOf(conversation)));
    if (share < LARGE_SHARE || !isWorthActing(cost)) return undefined;

    const sizes = conversation.turns.flatMap((turn) => sizedCallsIn(turn)[0]?.tokens ?? []);
    const [smallest, size = 0] = [sizes.reduce((a, b) => Math.min(a, b), Infinity), sizedCallsIn(last)[0]?.tokens];
    const hasHistory = wakes.length < conversation.turns.length || size > smallest * 1.5;
    return {
      severity: "warning",
      blame: "input",
      cost: { ...cost, turns: wakes.length },
      message:
        `${plural(wakes.length, "turn")} with no person behind them took ${formatShare(share)} of the session's ${cost.dollars ? "bill" : "tokens"}` +
        (size ? `, and the last sent ${formatCount(size)} tokens.` : "."),
      evidence: [
        `They are in ${describeTurns(numberOf(first), numberOf(last))}, and begin ${quote(wordsIn(last.root.input.prompt))}`,
      ],
      fix: fixFor(wakes, hasHistory),
      place: atStep(first.root),
    };
  },
};
