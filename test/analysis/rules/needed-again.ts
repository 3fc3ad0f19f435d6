import { result, words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inRollout, inSession, onGateway } from "../../support/story-files.ts";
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

const chatter = times(2, (n) => ({ say: `Note ${n}` }));
const RULE = "Ändere niemals die Datei config/prod.yaml ohne mich zu fragen.";
const aside = {
  say: "When is high water?",
  reply: "High water is at six, and the tide table for the week is on the office wall.",
};

export default {
  triggers: {
    "a question whose answer a summary dropped": {
      given: () =>
        inSession({ say: "The key to locker 4 is K-8204." }, chatter, cut, { say: "What is the key to locker 4?" }),
      is: "warning input",
      says: /asked “What is the key to locker 4\?”.* lost in the compaction after turn 3/,
      at: "transcript: Done.",
    },
    "the same in Chinese, after a daily reset": {
      given: () =>
        inSession({ say: "仓库大门的密码是 774411。" }, { reset: "daily" }, { say: "仓库大门的密码是多少？" }),
      is: "warning input",
      says: /lost in a reset after turn 1/,
      at: "transcript: Done.",
    },
    "a question with no name in it": {
      given: () =>
        inSession({ say: "Our hotel in Lisbon is called Avenida Palace." }, cut, {
          say: "Which hotel was it in Lisbon?",
        }),
      is: "warning input",
      says: /Which hotel/,
      at: "transcript: Done.",
    },
    "a question about the session that a reset archived": {
      given: () =>
        onGateway({ saidBefore: () => [{ role: "assistant", text: "ORD-12 ships from dock/7.md." }] }).session({
          say: "Where is ORD-12?",
        }),
      is: "warning input",
      says: /lost in the reset that began this session/,
      at: "transcript: Done.",
    },
    "a rule that the user has to give again": {
      given: () => inSession({ say: RULE }, chatter, cut, { say: `Wie gesagt: ${RULE}` }),
      is: "warning input",
      says: /had to say again what had been lost in the compaction/,
      at: /^transcript: Wie gesagt/,
    },
    "a side question that is answered again": {
      given: () => inRollout(aside, { say: "Convert the files", work: [...reads(1), cut], reply: aside.reply }),
      is: "warning codex",
      says: /answered an old prompt again: “When is high water\?”/,
      at: /^transcript: High water/,
    },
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
    "a question whose answer the summary kept": {
      given: () =>
        inSession(
          { say: "The key to locker 4 is K-8204." },
          { summary: "Locker 4: K-8204" },
          { say: "What is the key to locker 4?" },
        ),
    },
    "a question that the agent answered all the same": {
      given: () =>
        inSession({ say: "The key to locker 4 is K-8204." }, cut, {
          say: "What is the key to locker 4?",
          reply: "K-8204",
        }),
    },
    "a question about something that was never said": {
      given: () =>
        inSession(
          times(4, (n) => ({ say: `The key to locker ${n} is K-820${n}.` })),
          cut,
          { say: "What is the key to locker 9?" },
        ),
    },
    "a question after a reset that was asked for": {
      given: () =>
        inSession({ say: "The key to locker 4 is K-8204." }, { reset: "new" }, { say: "What is the key to locker 4?" }),
    },
    "a question that an encrypted summary may answer": {
      given: () =>
        inRollout(
          { say: "The key to locker 4 is K-8204." },
          { summary: null, keeps: 0 },
          { say: "What is the key to locker 4?" },
        ),
    },
    "a rule that is said again while the model holds it": {
      given: () => inSession({ say: RULE }, { ...cut, keeps: 2 }, { say: RULE }),
    },
    "a sentence that every prompt has": {
      given: () =>
        inSession(
          times(3, () => ({ say: RULE })),
          cut,
          { say: RULE },
        ),
    },
    "a question that is asked again, and so answered again": { given: () => inRollout(aside, cut, aside) },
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
