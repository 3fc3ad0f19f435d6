import { withoutSummaryPreamble } from "../../domain/codex/conventions.ts";
import { formatCount, head, plural, sum } from "../../support/basics.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import { factsIn } from "../context/facts.ts";
import { itemsOf, perCut, sizesOf, type Cut } from "../findings/cuts.ts";
import type { Hit } from "../findings/finding.ts";
import type { Rule } from "../findings/rule.ts";
import { kinshipOf, termsIn, type Kinship } from "../findings/terms.ts";
import { listed, quote } from "../findings/wording.ts";

// A real summary keeps only a small share of the facts, and a short one may keep none. So a summary is hollow only
// when it has neither the facts of what it replaced, nor the words that kept coming up there.

const MIN_SOURCE_BYTES = 1000;
/** So many facts say something of a text by their absence. A skeleton or an error message has fewer of its own. */
const MANY_FACTS = 5;
const FULL_OF_FACTS = 8;
const FORM_HEADINGS = 3;
const NEXT_TO_NONE = 0.1;
/** A longer summary of a conversation with no facts may simply be in another language. */
const MAX_PLACEHOLDER_BYTES = 400;
const MIN_EARLIER_TERMS = 20;
/** A sound summary shows it within a few messages, so more are read only while it does not. */
const READINGS = [
  { messages: 4, chars: 400 },
  { messages: 60, chars: 2000 },
  { messages: 1000, chars: 8000 },
];

/** Headings, tags and the lists of files that OpenClaw appends are there whatever the summarizer did. */
const FRAME = /<(read|modified)-files>[^]*?<\/\1-files>|<\/?[a-z][^>\n]*>|^ *#+ .*$/gm;
const bodyOf = (summary: string): string => summary.normalize("NFKC").replace(FRAME, "").trim();

const evenly = <T>(items: T[], count: number): T[] =>
  items.length <= count
    ? items
    : Array.from({ length: count }, (_, at) => items[Math.floor((at * items.length) / count)] as T);

type Items = ReturnType<typeof itemsOf>;
type Flaw = Pick<Hit, "message" | "evidence" | "subject">;

/** Some engines return no summary, or only a label for the one that they assemble. */
function summaryOf(cut: Cut, { fates, read }: Items): string | undefined {
  const own = cut.summary();
  if (own === null) return undefined;
  if (own !== "" && (cut.step.indexed || cut.layer === "codex")) return own;
  const added = fates.flatMap(({ fate, item }, at) => (fate === "added" && item.kind !== "instructions" ? [at] : []));
  const texts = added.map((at) => read[at]?.item.text ?? "");
  return (texts.some((text) => text.includes(own)) ? texts : [own, ...texts]).join("\n");
}

function keepsNothing(summary: string, { fates, read }: Items, layer: Cut["layer"]): Flaw | undefined {
  const body = bodyOf(summary);
  const own = [...factsIn(body)];
  if (own.length >= FULL_OF_FACTS) return undefined;
  // Codex keeps the prompts, and its summary is of them too.
  const places: number[] = [];
  fates.forEach(({ fate, item }, at) => {
    const isSummarized = fate === "dropped" || (layer === "codex" && fate !== "added");
    if (!isSummarized || item.kind === "instructions" || item.bytes === 0) return;
    // A placeholder is not vouched for by the same one before it.
    if (item.kind !== "summary" || !read[at]?.item.text.includes(summary)) places.push(at);
  });
  const replaced = places.filter((at) => fates[at]?.fate === "dropped");
  // A character that a file escapes is indexed as one byte, and may be three.
  if (sum(replaced, (at) => fates[at]?.item.bytes ?? 0) * 3 < MIN_SOURCE_BYTES) return undefined;

  // One name shows that a few sentences are about the conversation, but does not fill a form of many headings.
  const isForm = (summary.match(/^#+ /gm)?.length ?? 0) >= FORM_HEADINGS;
  const terms = termsIn(body);
  const spoken = places.filter((at) => fates[at]?.item.role !== "toolResult");
  let texts = new Map<number, string>();
  let kept: string[] = [];
  let kinship: Kinship = "none";
  for (const { messages, chars } of READINGS) {
    const sample = evenly(messages < places.length && spoken.length >= messages ? spoken : places, messages);
    texts = new Map(sample.map((at) => [at, head(read[at]?.item.text ?? "", chars).normalize("NFKC")]));
    const all = [...texts.values()];
    kept = own.filter((fact) => all.some((text) => text.includes(fact)));
    kinship =
      kept.length > 1 || (!isForm && kept.some((fact) => /\p{L}/u.test(fact))) ? "clear" : kinshipOf(terms, all);
    if (kinship === "clear") return undefined;
  }
  const source = replaced.flatMap((at) => texts.get(at) ?? []).join("\n");
  const facts = factsIn(source);
  const isTelling =
    facts.size >= MANY_FACTS || (kinship === "none" && Buffer.byteLength(body) <= MAX_PLACEHOLDER_BYTES);
  if (Buffer.byteLength(source) < MIN_SOURCE_BYTES || !isTelling || kept.length > (facts.size * NEXT_TO_NONE) / 2)
    return undefined;
  const what = facts.size > 0 ? `${kept.length || "none"} of the ${plural(facts.size, "fact")} in` : "nothing of";
  return {
    message: `The summary of ${plural(summary.length, "character")} keeps ${what} the ${plural(replaced.length, "message")} that it replaced: ${quote(summary)}.`,
    evidence: lost([...facts].filter((fact) => !kept.includes(fact))),
  };
}

function dropsEarlier(summary: string, { fates, read }: Items): Flaw | undefined {
  const places = fates.flatMap(({ fate, item }, at) => (fate === "dropped" && item.kind === "summary" ? [at] : []));
  const earlier = bodyOf(
    places
      .map((at) => read[at]?.item.text ?? "")
      .map(withoutSummaryPreamble)
      .join("\n"),
  );
  if (earlier === "") return undefined;
  const facts = factsIn(earlier);
  const byFacts = facts.size >= MANY_FACTS;
  const marks = byFacts ? facts : termsIn(earlier);
  if (!byFacts && marks.size < MIN_EARLIER_TERMS) return undefined;
  const goneFrom = (text: string): string[] | undefined => {
    const left = text.normalize("NFKC").toLowerCase();
    const gone = [...marks].filter((mark) => !left.includes(mark.toLowerCase()));
    return gone.length > marks.size * (1 - NEXT_TO_NONE) ? gone : undefined;
  };
  const keptText = (): string =>
    fates
      .flatMap(({ after }, at) => (after && after.kind !== "instructions" ? [read[at]?.after?.text] : []))
      .join("\n");
  const gone = goneFrom(summary) && goneFrom(byFacts ? `${summary}\n${keptText()}` : summary);
  if (!gone) return undefined;
  return {
    subject: "earlier",
    message: `The new summary drops the one before it: ${formatCount(gone.length)} of that one's ${plural(marks.size, byFacts ? "fact" : "term")} are gone.`,
    evidence: byFacts ? lost(gone) : [`It began ${quote(earlier)}`],
  };
}

const lost = (facts: string[]): string[] | undefined =>
  facts.length > 0 ? [`Gone: ${listed(facts, (fact) => head(fact, 60)).join(", ")}`] : undefined;

export const hollowSummary: Rule = {
  id: "hollow-summary",
  version: 2,
  needs: [],
  scope: "compaction",
  check: perCut((cut): Hit | undefined => {
    const items = itemsOf(cut);
    const summary = summaryOf(cut, items);
    if (summary === undefined) return undefined;
    const empty = keepsNothing(summary, items, cut.layer);
    const flaw = empty ?? dropsEarlier(summary, items);
    if (!flaw) return undefined;
    return {
      severity: empty ? "error" : "warning",
      blame: cut.blame,
      ...flaw,
      cost: { tokens: estimateTokensIn(sizesOf(cut).dropped) },
      fix: empty
        ? "Check the summarizer's model and what it is given, and have a compaction fail rather than store this. The messages are still in the transcript: tell the agent again what matters."
        : "Give the summarizer the previous summary with the new messages, and have it carry that forward.",
      place: cut.place,
    };
  }),
};
