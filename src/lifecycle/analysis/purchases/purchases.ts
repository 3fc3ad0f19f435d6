import type { Call } from "../../domain/calls.ts";
import { describeTopic, keyOfTopic, type Topic } from "../../domain/topics.ts";
import { dearestFirst, type Totals } from "../../domain/totals.ts";
import { firstFew, head, sum } from "../../support/basics.ts";
import { mask } from "../../support/secrets.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { contextOfCall, contextOfStray } from "../held/evidence.ts";
import { reportedPiecesOf } from "../held/pieces.ts";
import { Attribution, type CarriedResult } from "./attribution.ts";
import { addCharge, noCharge, type Charge } from "./shelf.ts";

// What the money bought.

const LISTED_RESULTS = 10;
const CALL_CHARS = 120;

export interface DearResult extends Charge {
  tool?: string;
  /** What was asked of the tool or, where that is not known, how its answer begins. */
  text: string;
  tokens: number;
  /** When a request first carried it. */
  at: number;
  turn?: number;
  rootId: number;
}

/** Of some calls, as far as their contexts tell. Those of several sessions add up. */
export interface Purchases<Result = DearResult> {
  topics: (Topic & Charge)[];
  results: Result[];
  /** Of their answers. */
  output: Pick<Charge, "cost" | "listCost">;
}

export interface PartRow
  extends Topic, Pick<Totals, "requests" | "inputTokens" | "cachedTokens" | "outputTokens" | "cost" | "listCost"> {
  key: string;
  /** Of a tool's schema: none of these requests held a result of that tool. */
  isUnused?: boolean;
}

function described({ part, since, charge }: CarriedResult, conversation: Conversation | undefined): DearResult {
  const { at, turn, rootId } = since;
  // A request has an id without the suffix that a transcript may add.
  const isAsked = (id: string): boolean => id.replace(/\|.*|[\W_]/g, "") === part.callId?.replace(/\|.*|[\W_]/g, "");
  const entry = conversation?.entry(rootId);
  const asked = [entry, entry?.turnBefore]
    .flatMap((each) => each?.steps("tool-call") ?? [])
    .find(({ input }) => isAsked(input.id));
  const text = head(mask(asked ? (JSON.stringify(asked.input.arguments) ?? "") : part.text), CALL_CHARS).replace(
    /\s+/g,
    " ",
  );
  return {
    ...charge,
    tool: part.tool,
    text,
    tokens: Math.round(charge.inputTokens / charge.requests),
    at,
    turn,
    rootId,
  };
}

/** Without a conversation, the calls are those that the recorder could tie to none. */
export function purchasesOf(calls: Call[], conversation?: Conversation): Purchases {
  const attribution = new Attribution(conversation && reportedPiecesOf(conversation.source));
  const output = { cost: 0, listCost: 0 };
  for (const call of calls) {
    const entry = conversation?.entry(call.rootId);
    const context = entry ? contextOfCall(entry, call) : contextOfStray(call);
    if (context) attribution.add(call, context);
    output[call.isCovered ? "listCost" : "cost"] += call.cost?.shares.output ?? 0;
  }
  const { topics, results } = attribution.finish();
  return {
    topics,
    output,
    results: firstFew(results, LISTED_RESULTS, (a, b) => dearestFirst(a.charge, b.charge)).map((each) =>
      described(each, conversation),
    ),
  };
}

export function together<Result extends DearResult>(all: Purchases<Result>[]): Purchases<Result> {
  const alike = Map.groupBy(
    all.flatMap(({ topics }) => topics),
    keyOfTopic,
  );
  const topics = [...alike.values()].flatMap(([first, ...others]) => {
    const topic = first && { ...first };
    for (const other of others) if (topic) addCharge(topic, other);
    return topic ?? [];
  });
  const output = { cost: sum(all, (each) => each.output.cost), listCost: sum(all, (each) => each.output.listCost) };
  return {
    topics,
    output,
    results: firstFew(
      all.flatMap(({ results }) => results),
      LISTED_RESULTS,
      dearestFirst,
    ),
  };
}

/** The dearest first. They add up to `totals`, since one row has all that the others leave. */
export function partRowsOf({ topics, output }: Purchases, totals: Totals): PartRow[] {
  const called = new Set(topics.flatMap(({ kind, name }) => (kind === "tool-result" ? [name] : [])));
  const whole = (tokens: number): number => Math.floor(tokens + 1e-3);
  const rowOf = (topic: Topic, charge: Charge, outputTokens = 0): PartRow => ({
    key: describeTopic(topic),
    kind: topic.kind,
    name: topic.name,
    requests: charge.requests,
    inputTokens: whole(charge.inputTokens),
    cachedTokens: whole(charge.cachedTokens),
    outputTokens,
    cost: totals.cost === null ? null : Math.max(0, charge.cost),
    listCost: totals.listCost === null ? null : Math.max(0, charge.listCost),
    isUnused:
      topic.kind === "tool" && topic.name !== undefined && !called.has(undefined) ? !called.has(topic.name) : undefined,
  });
  const { requests, outputTokens } = totals;
  const rows = [
    ...topics.map((topic) => rowOf(topic, topic)),
    rowOf({ kind: "output" }, { ...noCharge(), ...output, requests }, outputTokens),
  ];
  const left = (field: Exclude<keyof Charge, "requests">): number =>
    (totals[field] ?? 0) - sum(rows, (row) => row[field] ?? 0);
  const rest = {
    requests,
    inputTokens: left("inputTokens"),
    cachedTokens: left("cachedTokens"),
    cost: left("cost"),
    listCost: left("listCost"),
  };
  return requests === 0 ? [] : [...rows, rowOf({ kind: "unexplained" }, rest)].toSorted(dearestFirst);
}
