import { assistant, summary, user, words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inRollout, inSession, onGateway } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const working = (tokens: number, ...more: object[]) => ({
  say: "Go",
  work: [...times(5, (n) => ({ run: `ls ${n}`, gives: "a" })), ...more] as any,
  usage: [tokens] as [number],
});
const cut = (claims = {}) => ({ summary: "So far.", claims });
const wide = onGateway({ gateway: { windows: [{ provider: "p", model: "m1", contextWindow: 200_000 }] } });
const history = times(9, (n) => [user(`Part ${n} ${words(5000)}`), assistant("Read.")]).flat();
const folding = (keeps: number) =>
  sketch({
    history,
    assemble: (messages, { turn }) =>
      turn === 1 ? messages : [summary("Nine parts were read."), ...messages.slice(-keeps)],
  }).turns(2);

export default {
  triggers: {
    "one set off by a turn's summed usage": {
      given: () => inSession(working(30_000), cut({ tokensBefore: 180_000 })),
      is: "warning input",
      says: /made for 180,000 tokens, when the context had about 30,00\d. That is the sum of the turn's 6 requests/,
      at: /^compaction/,
    },
    "Codex's, at a fifth of the window": {
      given: () => inRollout({ ...working(15_000), work: [{ run: "ls", gives: "a", usage: [40_000] }, cut()] }),
      is: "warning codex",
      says: /20% of a window of 200,000/,
      at: /^compaction/,
    },
    "a gateway's, early again and again": {
      given: () =>
        wide.session(
          times(2, () => [working(15_000), working(40_000), cut()]),
          working(15_000),
        ),
      is: "warning input",
      says: /turn 4 came at about 40,00\d tokens/,
      at: /^compaction/,
    },
    "one that claims to have left next to nothing": {
      given: () => inSession(working(45_000), cut({ tokensBefore: 45_000, tokensAfter: 2000 })),
      is: "warning input",
      says: /folded 45,000 tokens into 2,000/,
      at: /^compaction/,
    },
    "an engine that folds nearly all by itself": {
      given: () => folding(2),
      is: "warning engine",
      says: /folded [\d,]{6} tokens into \d\d,/,
      at: /^compaction/,
    },
  },
  nearMisses: {
    "one at the limit": {
      given: () => wide.session(working(180_000), cut({ tokensBefore: 181_000, tokensAfter: 21_000 }), working(33_000)),
    },
    "one early one, which a person may have asked for": {
      given: () => wide.session(working(40_000), cut(), working(15_000)),
    },
    "a result that had not been sent yet": {
      given: () =>
        inSession({
          ...working(30_000),
          work: [{ run: "cat", gives: "x".repeat(600_000) }, cut({ tokensBefore: 180_000 })],
        }),
    },
    "an engine that keeps a tail": { given: () => folding(8) },
    "a /compact": { given: () => sketch({ history }).turn().compact().turn() },
  },
} satisfies RuleCases;
