import { toolCallsOf } from "../../domain/engine/messages.ts";
import { resultsIn } from "../../domain/engine/tool-pairs.ts";
import { tellsOfFailure, type Sized } from "../../domain/sized.ts";
import { costOfAll, type Cost } from "../../domain/views/cost.ts";
import { inTranscript, type ViewLink } from "../../domain/views/link.ts";
import { derived } from "../../support/derived.ts";
import { stableJson } from "../../support/values.ts";
import { wordsOf } from "../context/messages.ts";
import type { Turn } from "../conversation/conversation.ts";
import { callsIn } from "../ledger/ledger.ts";
import { outlinesOf } from "./outlines.ts";
import { spentOn } from "./spending.ts";
/** A tool call, by its place among the turn's messages and in its message. */
export interface ToolUse {
  turn: Turn;
  id: string;
  /** Equal calls have the same. */
  print: number;
  row: number;
  nth: number;
  /** Which of the turn's replies made it, from 0. */
  reply: number;
}

export const toolUsesIn = derived((turn: Turn): ToolUse[] => {
  const uses: ToolUse[] = [];
  let reply = 0;
  outlinesOf(turn).forEach(({ role, calls, callPrints }, row, outlines) => {
    if (role !== "toolResult" && outlines[row - 1]?.role === "toolResult") reply += 1;
    calls?.forEach((id, nth) => uses.push({ turn, id, print: callPrints?.[nth] ?? 0, row, nth, reply }));
  });
  return uses;
});

const resultsOf = derived((turn: Turn) => resultsIn(outlinesOf(turn)));
const resultRowOf = ({ turn, row, nth }: ToolUse): number => resultsOf(turn)[row]?.[nth] ?? -1;

export const resultOutlineOf = (use: ToolUse): Sized | undefined => outlinesOf(use.turn)[resultRowOf(use)];

export const placeOfUse = ({ turn, row }: ToolUse): ViewLink => inTranscript(turn.id, row - outlinesOf(turn).length);

const NUMBER = String.raw`\d[\d.,]{0,20}`;
const TIMES = [
  String.raw`\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\d\d?:\d\d(?::[\d.]+)?`,
  String.raw`${NUMBER} ?(?:(?:[mµn]?s|m|h|mins?|se[ckg]\p{L}*|minut\p{L}*|с|сек\p{L}*|мин\p{L}*)(?!\p{L})|[秒分초])`,
  String.raw`(?:time|elapsed|duration|wait|sleep|delay|yield|attempt|retry|poll|nonce)[\w-]*["':= #]{1,4}${NUMBER}`,
];
/** What differs from one run to the next and tells nothing: times, counts of tries and, in a result, ids. */
const IN_CALL = new RegExp([...TIMES, String.raw`(?:request|trace|idempotency)_?(?:id|key)":"[^"]*`].join("|"), "giu");
const IN_RESULT = new RegExp(
  [
    ...TIMES,
    String.raw`(?:\b|_)p?id["':= ]{1,4}[\w-]+|\b[\da-f]{8}-[\da-f-]{27}|\b(?=[a-z_]{0,40}\d)\w{8,40}\b|token count: \d+`,
  ].join("|"),
  "giu",
);

export interface ReadUse {
  call: string;
  /** The call and its result, without what differs from run to run. */
  gist: string;
  result: string;
  /** The tool and its result, if that is an error. */
  failure?: string;
}

/** Without what differs from run to run. */
export const resultOf = derived((use: ToolUse): { text: string; hasFailed: boolean } => {
  const answer = use.turn.said[resultRowOf(use)];
  const text = answer ? wordsOf(answer).replace(IN_RESULT, "") : "";
  return { text, hasFailed: answer?.isError === true || tellsOfFailure(text) };
});

export const readUse = derived((use: ToolUse): ReadUse => {
  const message = use.turn.said[use.row];
  const { name, arguments: given } = (message && toolCallsOf(message)[use.nth]) ?? {};
  const [call, { text: result, hasFailed }] = [`${name} ${stableJson(given ?? {})}`, resultOf(use)];
  return { call, gist: call.replace(IN_CALL, ""), result, failure: hasFailed ? `${name} ${result}` : undefined };
});

/** Of the requests whose answers made these calls. A turn that a transcript has only as a sum is shared out evenly. */
export function spentOnUses(uses: ToolUse[]): Cost {
  const costs = Array.from(
    Map.groupBy(uses, ({ turn }) => turn),
    ([turn, ofTurn]): Cost => {
      const calls = callsIn(turn).filter(({ kind }) => kind !== "compaction" && kind !== "utility");
      const [asking, replies] = [new Set(ofTurn.map(({ reply }) => reply)), (toolUsesIn(turn).at(-1)?.reply ?? 0) + 1];
      if (calls.length >= replies) return spentOn(calls.filter((_call, at) => asking.has(at)));
      const [{ dollars = 0, tokens = 0 }, share] = [spentOn(calls), asking.size / (replies + 1)];
      return { dollars: dollars * share, tokens: Math.round(tokens * share) };
    },
  );
  return costOfAll(costs);
}
