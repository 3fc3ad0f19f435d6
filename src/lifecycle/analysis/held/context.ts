import type { TopicKind } from "../../domain/topics.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import type { Evidence, PinAtTurn } from "../../domain/views/pin.ts";
import { finderOf, patternOf } from "../../domain/views/presence.ts";
import type { MapSource, TokenGroup } from "../../domain/views/token-groups.ts";
import { derivedByKey } from "../../support/derived.ts";
import { sectionsOf } from "../requests/sections.ts";

/** Some instructions, a summary, a message, or one of the messages in a projection. */
export interface Part {
  /** What the map colours it by. */
  source: MapSource;
  /** A transcript does not say in which part of a request its messages went. */
  layer?: TokenGroup;
  isSummary: boolean;
  /** The model wrote it in answer to this call. */
  isReply?: boolean;
  role: string;
  /** Of instructions, where that is known: who wrote what is in no file and no skill. */
  author?: TopicKind;
  /** Of a tool's result. */
  tool?: string;
  callId?: string;
  encrypted?: boolean;
  readonly tokens: number;
  /** The same in every turn that holds it. */
  readonly key: string | number;
  readonly text: string;
}

/** Items that follow each other in a context. It goes by index, since a file's can be 100,000 long. */
export interface Stretch {
  length: number;
  /** The same object for all stretches that begin alike, which are then searched only once. */
  identity?: object;
  /** The same objects each time. */
  partsAt(index: number): Part[];
  /** Undefined for what no list shows but that of the context itself. */
  placeAt(index: number): ViewLink | undefined;
  /** Tells cheaply whether an item may hold a text. */
  prefilter?(text: string): (index: number) => boolean;
  /** Whether an unrecorded cut may have taken an item. */
  isInDoubt?(index: number): boolean;
}

export interface Sighting extends Pick<PinAtTurn, "keptBy" | "file" | "doubt"> {
  /** `absent`: it is not in what can be read. With `doubt`, it may be in something that cannot. */
  state: "present" | "summary" | "unknown" | "absent";
}

interface Matches {
  searched: number;
  found: { index: number; parts: Part[] }[];
}

const matchesUnder = derivedByKey((_identity: object, _text: string): Matches => ({ searched: 0, found: [] }));

/** The items of a stretch that hold a text. Those past its end are of a later turn. */
function matchesIn(stretch: Stretch, text: string): Matches["found"] {
  const matches = matchesUnder(stretch.identity ?? stretch, text);
  if (matches.searched >= stretch.length) return matches.found;
  const [pattern, mayHold] = [patternOf(text), stretch.prefilter?.(text)];
  for (let index = matches.searched; index < stretch.length; index += 1) {
    const parts = mayHold?.(index) === false ? [] : stretch.partsAt(index).filter((part) => pattern.test(part.text));
    if (parts.length > 0) matches.found.push({ index, parts });
  }
  matches.searched = stretch.length;
  return matches.found;
}

/** What the model held in one call, with its reply. Every answer to that question is read from here. */
export class Context {
  readonly evidence: Evidence;
  readonly stretches: Stretch[];
  /** Why some of its items may not have been there. */
  readonly doubt?: { cause: string; tokens?: number };
  /** Why it may hold more than can be read. */
  readonly unreadable?: string;

  constructor(evidence: Evidence, stretches: Stretch[], more: Pick<Context, "doubt" | "unreadable"> = {}) {
    this.evidence = evidence;
    this.stretches = stretches;
    this.doubt = more.doubt;
    this.unreadable = more.unreadable;
  }

  /** In order. `place` counts the parts, and `index` the items of the stretch. */
  eachPart(visit: (part: Part, isInDoubt: boolean, place: number, stretch: Stretch, index: number) => void): void {
    let place = 0;
    for (const stretch of this.stretches) {
      for (let index = 0; index < stretch.length; index += 1) {
        const isInDoubt = stretch.isInDoubt?.(index) ?? false;
        for (const part of stretch.partsAt(index)) visit(part, isInDoubt, place++, stretch, index);
      }
    }
  }

  get parts(): { part: Part; isInDoubt: boolean }[] {
    const parts: Context["parts"] = [];
    this.eachPart((part, isInDoubt) => parts.push({ part, isInDoubt }));
    return parts;
  }

  /** The parts that surely were there and hold a text. */
  holdersOf(text: string): Part[] {
    return this.#holders(text, false);
  }

  holds(text: string): Sighting {
    const all = this.holdersOf(text);
    // A reply that repeats a summary does not show that the model had more than that.
    const holders = all.every(({ isReply }) => isReply) ? all : all.filter(({ isReply }) => !isReply);
    if (holders.length === 0) {
      const mayHaveGone = this.doubt && this.#holders(text, true).length > 0;
      return mayHaveGone
        ? { state: "unknown", keptBy: [], doubt: this.doubt.cause }
        : { state: "absent", keptBy: [], doubt: this.unreadable };
    }
    const instructions = holders.find(({ layer }) => layer === "runtime")?.text;
    return {
      state: holders.every(({ isSummary }) => isSummary) ? "summary" : "present",
      keptBy: [...new Set(holders.map(({ layer }) => layer))].filter((layer) => layer !== undefined),
      file:
        instructions &&
        sectionsOf(instructions, "openclaw").find((each) => each.kind === "file" && finderOf(text)(each.text))?.name,
    };
  }

  #holders(text: string, inDoubt: boolean): Part[] {
    const holders: Part[] = [];
    for (const stretch of this.stretches) {
      for (const { index, parts } of matchesIn(stretch, text)) {
        if (index >= stretch.length) break;
        if ((stretch.isInDoubt?.(index) ?? false) === inDoubt) holders.push(...parts);
      }
    }
    return holders;
  }
}

export const ENCRYPTED = "It may be in an encrypted summary";

export const lacksInstructions = ({ evidence }: { evidence?: Evidence }): boolean =>
  evidence === "inferred" || evidence === "assembled";
