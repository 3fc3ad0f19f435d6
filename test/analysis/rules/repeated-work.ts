import { result, words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inRollout, inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const cut = { summary: "Looking for the fault." };
const reads = (count: number, edition = "") =>
  times(count, (n) => ({ run: `cat 文書${n}.md`, gives: `第${n}章${edition}：在庫の数え方についての長い説明。` }));
const fresh = times(10, (n) => ({ run: `edit ${n}`, gives: "ok" }));
const liveReads = (turn: number) =>
  times(3, (n) => [
    {
      role: "assistant",
      content: [{ type: "toolCall", id: `c${turn}${n}`, name: "read", arguments: { path: `${n}.md` } }],
    },
    result(`c${turn}${n}`, `File ${n}: ${words(20)}`),
  ]).flat();

export default {
  triggers: {
    "files read again in one turn of a rollout": {
      given: () => inRollout({ say: "Go", work: [...reads(4), cut, ...reads(4)] }),
      is: "warning codex",
      says: /made 4 calls again/,
      at: /^transcript: exec .*文書1/,
    },
    "the same in a session": {
      given: () => inSession({ say: "Go", work: [...reads(3), cut, ...reads(3)] }),
      is: "warning input",
      says: /made 3 calls again/,
      at: /^transcript: exec .*文書1/,
    },
    "the same in the next turn": {
      given: () => inSession({ say: "Go", work: reads(3) }, cut, { say: "Go on", work: reads(3).toReversed() }),
      is: "warning input",
      says: /at turn 1/,
      at: /^transcript: exec .*文書3/,
    },
    "two files after each compaction": {
      given: () => inRollout({ say: "Go", work: [...reads(2), cut, ...reads(2), cut, ...reads(2)] }),
      is: "warning codex",
      says: /made 2 calls again/,
      at: /^transcript: exec/,
    },
    "a live session": {
      given: () =>
        sketch()
          .turn("Go", { reply: liveReads(1) })
          .compactThread()
          .turn("Go on", { reply: liveReads(2) }),
      is: "warning codex",
      says: /made 3 calls again/,
      at: /^transcript: read/,
    },
  },
  nearMisses: {
    "the same calls with other results": {
      given: () => inRollout({ say: "Go", work: [...reads(4), cut, ...reads(4, "改")] }),
    },
    "the same calls with no compaction": { given: () => inRollout({ say: "Go", work: [...reads(4), ...reads(4)] }) },
    "checks that every turn makes": {
      given: () =>
        inSession(
          times(4, () => ({ say: "Check", work: reads(3) })),
          cut,
          { say: "Check", work: reads(3) },
        ),
    },
    "a few files on the way to new work": {
      given: () => inSession({ say: "Go", work: [...reads(3), cut, ...reads(3), ...fresh] }),
    },
    "calls that the compaction kept": {
      given: () => inSession({ say: "Go", work: [...reads(3), { ...cut, keeps: 6 }, ...reads(3)] }),
    },
    "the same work after a reset": {
      given: () => inSession({ say: "Go", work: reads(3) }, cut, { reset: "new" }, { say: "Go", work: reads(3) }),
    },
  },
} satisfies RuleCases;
