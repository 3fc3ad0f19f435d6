import { withoutSummaryPreamble } from "../../../domain/codex/conventions.ts";
import type { ViewLink } from "../../../domain/views/link.ts";
import type { MapSource } from "../../../domain/views/token-groups.ts";
import { head } from "../../../support/basics.ts";
import { numberOf, type Turn } from "../../conversation/conversation.ts";
import { derived } from "../../conversation/derived.ts";
import { reportedTokens } from "../../conversation/steps.ts";
import { holdingsOf, type Held, type Holdings } from "./holdings.ts";

/** About how many bands a column has at most, and whether they come with their first words. */
const DETAILS = {
  close: { bands: 64, previews: true },
  middle: { bands: 64, previews: false },
  far: { bands: 12, previews: false },
};
export type Detail = keyof typeof DETAILS;
const PREVIEW_CHARS = 120;

/** A message or, where they would be too thin to see, a run of them from one source. */
export interface Band extends Pick<Held, "role" | "encrypted"> {
  source: MapSource;
  tokens: number;
  count: number;
  /** Those of its first and last message. */
  keys: Held["key"][];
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
  /** Why nothing shows what the model held. */
  blank?: "running" | "replayed" | "not sent" | "not captured";
  inferred: boolean;
  keyedBy?: Holdings["keyedBy"];
  /** The provider's count of the last request. */
  reported?: number;
  budget?: number;
}

interface Run {
  source: MapSource;
  first: number;
  last: number;
  tokens: number;
  count: number;
  traced: boolean;
}

/** Each is one band at the bottom, wherever a request has its pieces, so that the conversation above lies still. */
const BASE: MapSource[] = ["runtime", "addition"];

/** A power of two, so that a conversation that only grows is cut at the same places turn after turn. */
function thinnestBand(holdings: Holdings, bands: number): number {
  let [tokens, count] = [0, 0];
  for (let index = 0; index < holdings.length; index += 1) {
    if (BASE.includes(holdings.sourceAt(index))) continue;
    tokens += holdings.tokensAt(index);
    count += 1;
  }
  return count <= bands ? 0 : 2 ** Math.ceil(Math.log2(Math.max(1, tokens / bands)));
}

function runsOf(holdings: Holdings, thinnest: number, holds?: (index: number) => boolean): Run[] {
  const [base, open] = [new Map<MapSource, Run>(), new Map<MapSource, Run>()];
  const runs: Run[] = [];
  let openTokens = 0;
  function close(): void {
    runs.push(...open.values());
    open.clear();
    openTokens = 0;
  }
  for (let index = 0; index < holdings.length; index += 1) {
    const [source, tokens] = [holdings.sourceAt(index), holdings.tokensAt(index)];
    const among = BASE.includes(source) ? base : open;
    if (among === open && (tokens >= thinnest || openTokens >= thinnest)) close();
    let run = among.get(source);
    if (!run) among.set(source, (run = { source, first: index, last: index, tokens: 0, count: 0, traced: false }));
    run.last = index;
    run.tokens += tokens;
    run.count += 1;
    run.traced ||= holds?.(index) ?? false;
    if (among === open) openTokens += tokens;
  }
  close();
  return [...BASE.flatMap((source) => base.get(source) ?? []), ...runs];
}

function bandsOf(holdings: Holdings, detail: Detail, text?: string): Band[] {
  const { bands, previews } = DETAILS[detail];
  const runs = runsOf(holdings, thinnestBand(holdings, bands), text ? holdings.finder(text) : undefined);
  return runs.map(({ first, last, ...run }) => {
    const { key, role, place, encrypted, text: read } = holdings.heldAt(first);
    const keys = BASE.includes(run.source) ? [run.source] : first === last ? [key] : [key, holdings.heldAt(last).key];
    const isAlone = run.count === 1;
    const preview = previews && isAlone ? head(withoutSummaryPreamble(read()), PREVIEW_CHARS) : undefined;
    return { ...run, keys, role, place, preview, encrypted: isAlone && encrypted };
  });
}

function whyBlank(turn: Turn): MapColumn["blank"] {
  if (turn.isRunning) return "running";
  const sent = turn.last("model-turn");
  if (sent?.output?.replayed) return "replayed";
  // A crash can lose a turn's last steps, and a file never has them.
  const hasAllSteps = turn.root.output !== undefined && turn.conversation.has("host");
  return hasAllSteps && !sent ? "not sent" : "not captured";
}

const column = derived((turn: Turn, _key: string, detail: Detail, traced: string | undefined): MapColumn => {
  const holdings = holdingsOf(turn);
  const bands = holdings ? bandsOf(holdings, detail, traced) : [];
  const reported = reportedTokens(turn.requests.at(-1));
  const unseen = holdings?.inferred === false ? 0 : bands.reduce((rest, { tokens }) => rest - tokens, reported ?? 0);
  if (unseen > 0) {
    const place = { rootId: turn.id, view: "request" } as const;
    bands.push({ source: "unseen", role: "", tokens: unseen, count: 1, keys: ["unseen"], place });
  }
  const budget = turn.root.input.setup.tokenBudget || undefined;
  const { inferred = false, keyedBy } = holdings ?? {};
  const blank = holdings ? undefined : whyBlank(turn);
  return { turn: numberOf(turn), rootId: turn.id, bands, blank, inferred, keyedBy, reported, budget };
});

export const columnOf = (turn: Turn, detail: Detail, traced?: string): MapColumn =>
  column(turn, `${detail} ${traced ?? ""}`, detail, traced);
