import { MAX_RESULT_BYTES, shortened } from "../../domain/codex/conventions.ts";
import type { HeldItems, ItemReader } from "../../domain/held.ts";
import { isSummarySection, parsePrompt, resultNamer, type ParsedPrompt } from "../../domain/projection/format.ts";
import { printOf, type Sized } from "../../domain/sized.ts";
import { inTranscript, type ViewLink } from "../../domain/views/link.ts";
import type { MapSource, TokenGroup } from "../../domain/views/token-groups.ts";
import { derived } from "../../support/derived.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import { countTokens } from "../../support/tokens.ts";
import type { Entry } from "../conversation/conversation.ts";
import { Context, ENCRYPTED, type Part, type Stretch } from "./context.ts";

// A context from a file's index: a Codex thread, or a transcript. Nothing is read until a text is asked for.

let lastKey = 0;
const keyOf = derived((item: Sized) => item.checksum ?? item.key ?? `#${(lastKey += 1)}`);
const isSealed = ({ kind, bytes }: Sized): boolean => kind === "summary" && bytes === 0;

function sourceOf({ kind, role }: Sized, ofThread: boolean, isNew: boolean): MapSource {
  if (kind === "instructions") return "runtime";
  if (kind === "summary") return ofThread ? "native-summary" : "engine-summary";
  if (role === "toolResult") return "tool-result";
  return isNew ? "prompt" : ofThread ? "thread" : "transcript";
}

/** A class, since a file can have a million. */
class ItemPart implements Part {
  readonly source: MapSource;
  readonly layer?: TokenGroup;
  readonly #item: Sized;
  readonly #reader: ItemReader;

  constructor(item: Sized, { reader, ofThread }: HeldItems, isNew: boolean) {
    const source = (this.source = sourceOf(item, ofThread, isNew));
    if (item.kind !== "conversation") this.layer = source as TokenGroup;
    else if (ofThread) this.layer = "thread";
    this.#item = item;
    this.#reader = reader;
  }

  get isSummary(): boolean {
    return this.#item.kind === "summary";
  }

  get isReply(): boolean {
    return this.source === "prompt" && this.role === "assistant";
  }

  get role(): string {
    return this.#item.role;
  }

  get tool(): string | undefined {
    return this.#item.tool;
  }

  get callId(): string | undefined {
    return this.#item.answers;
  }

  get encrypted(): boolean {
    return isSealed(this.#item);
  }

  get tokens(): number {
    return this.#item.tokens ?? estimateTokensIn(this.#isShortened ? MAX_RESULT_BYTES : this.#item.bytes);
  }

  get key(): Part["key"] {
    return keyOf(this.#item);
  }

  get text(): string {
    const text = this.#reader.text(this.#item);
    return this.#isShortened ? shortened(text, MAX_RESULT_BYTES) : text;
  }

  get #isShortened(): boolean {
    return this.layer === "thread" && this.source === "tool-result" && this.#item.bytes > MAX_RESULT_BYTES;
  }
}

/** A prompt's pieces are read one after the other, and none keeps its text. */
const parsedBy = derived((reader: ItemReader) =>
  derived((prompt: Sized): ParsedPrompt | undefined => parsePrompt(reader.text(prompt)), { keepLast: 2 }),
);

/** The messages that OpenClaw projected into a prompt, and then the prompt's own words. */
function partsOfProjection(prompt: Sized, { reader }: HeldItems, isNew: boolean): Part[] | undefined {
  const parsed = (): ParsedPrompt | undefined => parsedBy(reader)(prompt);
  const nameResult = resultNamer();
  const piece = (layer: TokenGroup, role: string, read: () => string | undefined, isSummary = false): Part => {
    const [source, text] = [isSummary ? "engine-summary" : layer, read() ?? ""] as const;
    const outline = { key: printOf(text.trim()), ...nameResult({ role, text }) };
    let tokens: number | undefined;
    return {
      source,
      layer: source,
      isSummary,
      role,
      ...outline,
      get tokens() {
        return (tokens ??= countTokens(read() ?? ""));
      },
      get text() {
        return read() ?? "";
      },
    };
  };
  const sections = parsed()?.sections.map(({ role, text }, index) =>
    piece(isNew ? "assembly" : "stale", role, () => parsed()?.sections[index]?.text, isSummarySection({ role, text })),
  );
  return sections && [...sections, piece(isNew ? "prompt" : "thread", "user", () => parsed()?.rest)];
}

function partsOfItem(item: Sized, held: HeldItems, isNew: boolean): Part[] {
  if (item.isExcluded || item.isAbandoned) return [];
  return (item.projection && partsOfProjection(item, held, isNew)) || [new ItemPart(item, held, isNew)];
}

/** By reader and list, the parts that have been made of its items. */
const madeBy = derived((_reader: ItemReader) =>
  derived((_items: Sized[]) => ({ parts: [] as Part[][], sealedAt: Infinity, seen: 0 })),
);

const LISTS = ["fixed", "earlier", "own"] as const;
type List = (typeof LISTS)[number];

/** A class, since each of a file's 100,000 calls has one. */
class ItemStretch implements Stretch {
  readonly length: number;
  readonly identity: { parts: Part[][] };
  readonly isInDoubt?: (index: number) => boolean;
  readonly #entry: Entry;
  readonly #held: HeldItems;
  readonly #items: Sized[];
  readonly #which: List;

  constructor(entry: Entry, held: HeldItems, which: List) {
    this.#entry = entry;
    this.#held = held;
    this.#which = which;
    this.#items = which === "earlier" ? held.earlier.items : held[which];
    this.length = held[which].length;
    const { doubt } = held;
    this.isInDoubt = doubt && ((index) => doubt.covers(this.#items[index] as Sized));
    // A turn's own items can still change.
    this.identity = which === "own" ? { parts: [] } : madeBy(held.reader)(this.#items);
  }

  partsAt(index: number): Part[] {
    return (this.identity.parts[index] ??= partsOfItem(this.#items[index] as Sized, this.#held, this.#which === "own"));
  }

  placeAt(index: number): ViewLink | undefined {
    const [entry, { ofThread, isResumed }] = [this.#entry, this.#held];
    if (this.#which === "fixed") return undefined;
    if (this.#which === "earlier" && isResumed) return inAudit(entry, this.#items[index]);
    // A session that is paired with its rollout lists the transcript, and not the thread.
    const isListed = ofThread === (entry.last("mirror")?.indexed?.ofThread ?? false);
    return isListed ? inTranscript(entry.id, this.#which === "own" ? index - this.length : index) : undefined;
  }

  prefilter(text: string): (index: number) => boolean {
    const mayHold = this.#held.reader.prefilter(text);
    return (index) => mayHold(this.#items[index] as Sized);
  }
}

function hasSealedSummary({ reader, earlier: { items, length } }: HeldItems): boolean {
  const made = madeBy(reader)(items);
  for (; made.seen < length; made.seen += 1)
    if (isSealed(items[made.seen] as Sized)) made.sealedAt = Math.min(made.sealedAt, made.seen);
  return made.sealedAt < length;
}

function inAudit(entry: Entry, item: Sized | undefined): ViewLink | undefined {
  const step = entry.last("native-compaction");
  const index = step?.indexed?.fates?.().findIndex(({ after }) => after === item) ?? -1;
  return step && index >= 0
    ? { rootId: entry.id, spanId: step.id, view: "compaction", row: { list: "audit", id: step.id, index } }
    : undefined;
}

/** `isSent`: a call was given it. Otherwise, outside a turn, it is only what the next would be. */
export function indexedContext(entry: Entry, held: HeldItems, isSent = false): Context {
  const { ofThread, doubt } = held;
  const stretches = LISTS.filter((list) => held[list].length > 0).map((list) => new ItemStretch(entry, held, list));
  const unreadable = doubt?.isBlind ? doubt.cause : ofThread && hasSealedSummary(held) ? ENCRYPTED : undefined;
  return new Context(!entry.is("turn") && !isSent ? "modelled" : ofThread ? "thread" : "inferred", stretches, {
    doubt,
    unreadable,
  });
}
