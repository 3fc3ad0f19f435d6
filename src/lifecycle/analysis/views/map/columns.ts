import { withoutSummaryPreamble } from "../../../domain/codex/conventions.ts";
import type { ViewLink } from "../../../domain/views/link.ts";
import type { Evidence } from "../../../domain/views/pin.ts";
import type { MapSource } from "../../../domain/views/token-groups.ts";
import { head, sum } from "../../../support/basics.ts";
import { derivedByKey } from "../../../support/derived.ts";
import { mask } from "../../../support/secrets.ts";
import { numberOf, type Turn } from "../../conversation/conversation.ts";
import { reportedTokens } from "../../conversation/steps.ts";
import type { Context, Part } from "../../held/context.ts";
import { contextOf, whyBlank, type Blank } from "../../held/evidence.ts";

/** About how many bands a column has at most, and whether they come with their first words. */
const DETAILS = {
  close: { bands: 64, previews: true },
  middle: { bands: 64, previews: false },
  far: { bands: 12, previews: false },
};
export type Detail = keyof typeof DETAILS;
const PREVIEW_CHARS = 120;

/** A message or, where they would be too thin to see, a run of them from one source. */
export interface Band extends Pick<Part, "role" | "encrypted"> {
  source: MapSource;
  tokens: number;
  count: number;
  /** Those of its first and last message. */
  keys: Part["key"][];
  /** Of its first message. */
  place: ViewLink;
  preview?: string;
  /** It holds the text that is being traced. */
  traced?: boolean;
}

export interface MapColumn {
  turn: number;
  rootId: number;
  /** From the bottom up. */
  bands: Band[];
  blank?: Blank;
  evidence?: Evidence;
  /** Why some of what the transcript has may not have been there. */
  doubt?: string;
  /** The provider's count of the last request. */
  reported?: number;
  budget?: number;
}

interface Run {
  source: MapSource;
  first: Part;
  last: Part;
  place: (rootId: number) => ViewLink;
  tokens: number;
  count: number;
  traced: boolean;
}

/** Each is one band at the bottom, wherever a request has its pieces, so that the conversation above lies still. */
const BASE: MapSource[] = ["runtime", "addition", "doubtful"];

/** A power of two, so that a conversation that only grows is cut at the same places turn after turn. */
function thinnestBand(context: Context, bands: number): number {
  let [tokens, count] = [0, 0];
  context.eachPart((part, isInDoubt) => {
    if (isInDoubt || BASE.includes(part.source)) return;
    tokens += part.tokens;
    count += 1;
  });
  return count <= bands ? 0 : 2 ** Math.ceil(Math.log2(Math.max(1, tokens / bands)));
}

function runsOf(context: Context, thinnest: number, traced: Set<Part>): Run[] {
  const [base, open] = [new Map<MapSource, Run>(), new Map<MapSource, Run>()];
  const runs: Run[] = [];
  let openTokens = 0;
  function close(): void {
    runs.push(...open.values());
    open.clear();
    openTokens = 0;
  }
  context.eachPart((part, isInDoubt, row, stretch, index) => {
    const source = isInDoubt ? "doubtful" : part.source;
    const [{ tokens }, among] = [part, BASE.includes(source) ? base : open];
    if (among === open && (tokens >= thinnest || openTokens >= thinnest)) close();
    let run = among.get(source);
    if (!run) {
      const place = (rootId: number): ViewLink =>
        stretch.placeAt(index) ?? { rootId, view: "request", row: { list: "held", id: rootId, index: row } };
      among.set(source, (run = { source, first: part, last: part, place, tokens: 0, count: 0, traced: false }));
    }
    run.last = part;
    run.tokens += tokens;
    run.count += 1;
    run.traced ||= traced.has(part);
    if (among === open) openTokens += tokens;
  });
  close();
  return [...BASE.flatMap((source) => base.get(source) ?? []), ...runs];
}

function bandsOf(rootId: number, context: Context, detail: Detail, text?: string): Band[] {
  const { bands, previews } = DETAILS[detail];
  const runs = runsOf(context, thinnestBand(context, bands), new Set(text ? context.holdersOf(text) : []));
  return runs.map(({ first, last, place, ...run }) => {
    const keys = BASE.includes(run.source) ? [run.source] : first === last ? [first.key] : [first.key, last.key];
    const isAlone = run.count === 1;
    const preview = previews && isAlone ? head(mask(withoutSummaryPreamble(first.text)), PREVIEW_CHARS) : undefined;
    return { ...run, keys, role: first.role, place: place(rootId), preview, encrypted: isAlone && first.encrypted };
  });
}

/** Makes a column as high as the provider's count, as far as that is not known to be wrong. */
function fitToCount(bands: Band[], reported: number, place: ViewLink): void {
  const unexplained = reported - sum(bands, ({ tokens }) => tokens);
  const doubtful = bands.find(({ source }) => source === "doubtful");
  if (unexplained > 0)
    bands.push({ source: "unseen", role: "", tokens: unexplained, count: 1, keys: ["unseen"], place });
  else if (doubtful) doubtful.tokens = Math.max(0, doubtful.tokens + unexplained);
}

const column = derivedByKey((turn: Turn, _key: string, detail: Detail, traced: string | undefined): MapColumn => {
  const context = contextOf(turn);
  const bands = context ? bandsOf(turn.id, context, detail, traced) : [];
  const reported = reportedTokens(turn.requests.at(-1));
  if (reported && context?.evidence !== "captured") fitToCount(bands, reported, { rootId: turn.id, view: "request" });
  return {
    turn: numberOf(turn),
    rootId: turn.id,
    bands,
    blank: context ? undefined : whyBlank(turn),
    evidence: context?.evidence,
    doubt: bands.some(({ source }) => source === "doubtful") ? context?.doubt?.cause : undefined,
    reported,
    budget: turn.root.input.setup.tokenBudget || undefined,
  };
});

/** A text is traced in the conversation as it was written, so all that is shown of that is masked here. */
export const columnOf = (turn: Turn, detail: Detail, traced?: string): MapColumn =>
  column(turn.conversation.unmasked.turn(numberOf(turn)) ?? turn, `${detail} ${traced ?? ""}`, detail, traced);
