import { setting } from "../../domain/settings/gateway-settings.ts";
import type { TopicKind } from "../../domain/topics.ts";
import { totalsOf, worthOf } from "../../domain/totals.ts";
import { describeHarm, type Cost } from "../../domain/views/cost.ts";
import { formatCount, formatShare, plural, sum } from "../../support/basics.ts";
import { Conversation } from "../conversation/conversation.ts";
import { atRequest } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { isWorthActing, itemsSentIn, shareOf, sizedCallsOf, spentOn, type SizedCall } from "../findings/spending.ts";
import { contextOfCall } from "../held/evidence.ts";
import { ledgerOf } from "../ledger/ledger.ts";
import { partRowsOf, purchasesOf, type PartRow } from "../purchases/purchases.ts";
/** OpenClaw with a small workspace takes 12,000 tokens, or 16,000 on Codex, and little of that can be changed. */
const HEAVY_TOKENS = 20_000;
const MIN_REQUESTS = 10;
const MOST = 0.5;
const LISTED_PARTS = 5;
const FIXED: TopicKind[] = ["tool", "codex", "openclaw", "plugin", "skill", "file"];

const sizeOf = ({ inputTokens, requests }: PartRow): number => inputTokens / (requests || 1);
const costOf = (rows: PartRow[]): Cost => ({
  dollars: sum(rows, worthOf),
  tokens: sum(rows, (row) => row.inputTokens),
});

/** A transcript does not show the instructions, so they are what the smallest request had beside its messages. */
function unexplainedPart(rows: PartRow[], smallest: SizedCall, conversation: Conversation): PartRow[] {
  const [row, turn] = [rows.find(({ kind }) => kind === "unexplained"), conversation.turn(smallest.turn)];
  const context = turn && contextOfCall(turn, smallest);
  if (!row || context?.evidence !== "inferred" || context.doubt) return [];
  // Some scripts take a token for each character, which an index counts as one byte.
  const size = smallest.tokens - sum(itemsSentIn(smallest), ({ bytes, images }) => (images ? Infinity : bytes / 2));
  const share = Math.min(1, Math.max(0, size) / sizeOf(row));
  return [{ ...row, inputTokens: row.inputTokens * share, cost: worthOf(row) * share, listCost: null }];
}

function evidenceOf(rows: PartRow[], unused: PartRow[], conversation: Conversation): string[] {
  const line = (name: string, alike: PartRow[]): string =>
    `${name}: ${plural(Math.round(sum(alike, sizeOf)), "token")} a request, for ${describeHarm(costOf(alike))}`;
  const largest = (kind: TopicKind): PartRow[] => rows.filter((row) => row.kind === kind).slice(0, LISTED_PARTS);
  const cut = (conversation.source.around?.promptReport?.() ?? []).filter(({ cutFrom }) => cutFrom);
  const names = unused.slice(0, LISTED_PARTS).map(({ name }) => name);
  return [
    ...[...largest("file"), ...largest("skill")].map((row) => line(row.key, [row])),
    ...(unused.length > 0
      ? [line(`${plural(unused.length, "tool")} never called, such as ${names.join(", ")}`, unused)]
      : []),
    ...cut.map(
      ({ name, chars, cutFrom = 0 }) =>
        `${name} is cut short: the model gets ${formatCount(chars)} of its ${formatCount(cutFrom)} characters`,
    ),
  ];
}

function fixFor(rows: PartRow[], unused: PartRow[]): string {
  const ofKind = (kind: TopicKind): PartRow[] => rows.filter((row) => row.kind === kind && row.name);
  const ways: [PartRow[], string][] = [
    [ofKind("file"), `Shorten ${ofKind("file")[0]?.name}, or lower ${setting("agents.defaults.bootstrapMaxChars")}.`],
    [ofKind("skill"), `List only the skills that are used in ${setting("agents.defaults.skills")}.`],
    [unused, `Put the tools that are never called in ${setting("tools.deny")}.`],
  ];
  const useful = ways.filter(([parts]) => parts.length > 0).toSorted(([a], [b]) => sum(b, sizeOf) - sum(a, sizeOf));
  return useful.length > 0
    ? useful.map(([, fix]) => fix).join(" ")
    : "Shorten the workspace files, and drop the skills and tools that are not used. OpenClaw's /context list names the largest.";
}

export const heavyOverhead: Rule = {
  id: "heavy-overhead",
  version: 1,
  needs: ["usage"],
  scope: "session",
  check({ conversation }) {
    const calls = sizedCallsOf(conversation);
    const smallest = calls.reduce((least, call) => (call.tokens < least.tokens ? call : least), calls[0] as SizedCall);
    // Sharing out a bill takes long, and the fixed part is no more than the smallest request.
    if (calls.length < MIN_REQUESTS || smallest.tokens < HEAVY_TOKENS) return undefined;
    if (smallest.tokens * calls.length < sum(calls, ({ tokens }) => tokens) * MOST) return undefined;

    const ledger = ledgerOf(conversation);
    const rows = partRowsOf(purchasesOf(ledger, conversation), totalsOf(ledger));
    const known = rows.filter(({ kind }) => FIXED.includes(kind));
    const fixed = known.length > 0 ? known : unexplainedPart(rows, smallest, conversation);
    const cost = costOf(fixed);
    const [size, share] = [(cost.tokens ?? 0) / ledger.length, shareOf(cost, spentOn(ledger))];
    if (size < HEAVY_TOKENS || share < MOST || !isWorthActing(cost)) return undefined;
    const unused = known.filter(({ isUnused }) => isUnused);
    const request = conversation.turn(smallest.turn)?.requests[0];
    return {
      severity: "warning",
      blame: "input",
      cost: { ...cost, tokens: Math.round(cost.tokens ?? 0), turns: conversation.turns.length },
      message: `Instructions and tools take about ${formatCount(size)} tokens of every request, which is ${formatShare(share)} of the session's ${cost.dollars ? "bill" : "tokens"}.`,
      evidence: evidenceOf(known, unused, conversation),
      fix: fixFor(known, unused),
      place: request ? atRequest(request) : { rootId: smallest.rootId, view: "transcript" },
    };
  },
};
