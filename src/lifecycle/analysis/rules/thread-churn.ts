import { isDeepStrictEqual } from "node:util";
import { numberOf, type Turn } from "../conversation/conversation.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";

const CHURNING_TURNS = 3;

/** Whether a turn began a thread although it could have gone on with the one before. */
function leftThread(turn: Turn | undefined): boolean {
  const { action, reason = "" } = turn?.last("thread")?.output ?? {};
  return action === "started" && /epoch|fingerprint|no longer extends|tool catalog/.test(reason);
}

export const threadChurn: Rule = {
  id: "thread-churn",
  version: 1,
  needs: ["assembly", "host"],
  scope: "turn",
  check({ turn, previous }) {
    const attempts = turn.steps("thread");
    const [last, { action, reason = "" } = {}] = [attempts.at(-1), attempts.at(-1)?.output];
    if (!previous || !last || action !== "started") return undefined;
    const common = { severity: "warning", place: atStep(last) } as const;

    if (
      attempts[0]?.output?.action === "unusable" &&
      isDeepStrictEqual(previous.turn.prepared?.tools, turn.prepared?.tools)
    ) {
      return {
        ...common,
        blame: "codex",
        message: `A new thread began with the epoch, fingerprint and tools unchanged, and the history was sent again: ${quote(reason)}.`,
        fix: "Keep Codex's home folder between runs, and open a thread in one process at a time.",
      };
    }
    const recent = Array.from({ length: CHURNING_TURNS }, (_unused, back) => numberOf(turn) - back);
    if (!recent.every((number) => leftThread(turn.conversation.turn(number)))) return undefined;
    return {
      ...common,
      blame: "engine",
      message: `${CHURNING_TURNS} turns in a row began a new thread and sent the history again, the last because ${reason}.`,
      fix: "Change the epoch, the fingerprint, the tools and the start of the assembly only when you compact.",
    };
  },
};
