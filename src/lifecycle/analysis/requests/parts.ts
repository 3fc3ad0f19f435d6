import { kindOfItem } from "../../domain/codex/conventions.ts";
import { parseBlock } from "../../domain/codex/instruction-blocks.ts";
import { isSummaryText } from "../../domain/engine/messages.ts";
import { isSummarySection, parsePrompt } from "../../domain/projection/format.ts";
import type { Projection } from "../../domain/projection/plan.ts";
import { isEncrypted } from "../../domain/requests/items.ts";
import type { ModelRequest } from "../../domain/requests/responses.ts";
import type { Step } from "../../domain/source.ts";
import type { SpanInput } from "../../domain/spans.ts";
import type { TopicKind } from "../../domain/topics.ts";
import { TOKEN_CATEGORIES, type TokenCategory, type TokenGroup } from "../../domain/views/token-groups.ts";
import { firstWhere, sum } from "../../support/basics.ts";
import { derivedByKey } from "../../support/derived.ts";
import { growingFlatMap } from "../../support/growing-lists.ts";
import type { Entry } from "../conversation/conversation.ts";
import { bodyOf } from "../conversation/steps.ts";
import { contributionsOf, originOfInstruction, type Author, type Contribution } from "./contributions.ts";
import { authorOnThread, sectionsOf } from "./sections.ts";
import { instructingIn, instructs, segmentsOf, tokensOf, type Segment } from "./segments.ts";
import { mergeAdjacent, splitByKnownText } from "./split-text.ts";

export interface RequestPart extends Segment, Author {
  source: TokenGroup;
  /** The position of the segment that it was cut from. */
  segment: number;
}

/** What is known of the turn that sent a request. */
interface Sender {
  /** Whose the instructions are. Codex's come first, and the host's follow. */
  author: TopicKind;
  mode?: Projection["mode"];
  promptText?: string;
  instructions: Contribution[];
  prompt: Contribution[];
}

type Slice = Author & Pick<Segment, "text"> & Partial<Segment>;

/** Codex marks what it writes only by how the text begins. */
const CODEX_TEXTS: [RegExp, TokenCategory][] = [
  [/^# AGENTS\.md instructions/, "docs"],
  [/^<skill(?:s_instructions)?>/, "skills"],
  [/^<tools>/, "tools"],
];
const ORIGINS: Partial<Record<TopicKind, TokenCategory>> = {
  file: "docs",
  skill: "skills",
  openclaw: "openclaw",
  plugin: "hook",
};
/** What OpenClaw puts before the summary of its own compaction. */
const SUMMARY_LEAD = /^(?:\[[^\]\n]*\] )?The conversation history before this point was compacted[^\n]*\n/;
const WORKSPACE_FILES = /<workspace_files>.*?<\/workspace_files>/s;

type Speaker = Pick<Sender, "mode" | "prompt">;

const codexOriginOf = (text: string): TokenCategory | undefined => CODEX_TEXTS.find(([start]) => start.test(text))?.[1];

const partsFrom = ({ role, item }: Segment, segment: number, slices: Slice[]): RequestPart[] =>
  slices.map((slice) => ({ role, item, source: TOKEN_CATEGORIES[slice.origin].source, segment, ...slice }));

/** What was said before the prompt is in every later request too, and is taken apart once. */
const earlierTalk = growingFlatMap((segment: Segment, index, speaker: Speaker) =>
  instructs(segment) ? [] : partsFrom(segment, index, talkSlices(segment, -1, speaker)),
);

/** Takes a request apart by where each piece came from. Every character of it is in exactly one part. */
function dissect(request: ModelRequest, sender: Sender): RequestPart[] {
  const segments = segmentsOf(request);
  const promptAt = promptPosition(segments, sender.promptText);
  const promptItem = segments[promptAt]?.item;
  let earlierCount = Math.max(0, promptAt);
  while (earlierCount > 0 && segments[earlierCount - 1]?.item === promptItem) earlierCount -= 1;

  const ownTalk = segments.slice(earlierCount).flatMap((segment, offset) => {
    const index = earlierCount + offset;
    const position = segment.item === promptItem ? 0 : index - promptAt;
    return instructs(segment)
      ? []
      : partsFrom(segment, index, talkSlices(segment, position, sender, index === promptAt));
  });
  const { mode, prompt } = sender;
  const talk = earlierTalk(segments.slice(0, earlierCount), { mode, prompt }).concat(ownTalk);
  return interleave(talk, instructionParts(segments, sender));
}

/** Both are in the order of their segments. `many` is only copied, which is quick. */
function interleave(many: RequestPart[], few: RequestPart[]): RequestPart[] {
  const runs: RequestPart[][] = [];
  let start = 0;
  for (const part of few) {
    const end = Math.max(
      start,
      firstWhere(many.length, (at) => Number(many[at]?.segment) >= part.segment),
    );
    runs.push(many.slice(start, end), [part]);
    start = end;
  }
  return ([] as RequestPart[]).concat(...runs, many.slice(start));
}

function instructionParts(segments: Segment[], sender: Sender): RequestPart[] {
  const instructing = instructingIn(segments).map(({ segment, index }) => ({
    segment,
    index,
    block: segment.role === "developer" ? parseBlock(segment.text) : undefined,
  }));
  const newest = new Map(instructing.map(({ block, index }) => [block?.tag, index]));
  return instructing.flatMap(({ segment, index, block }, nth) => {
    const { role, text } = segment;
    const own = nth === 0 ? "base" : (codexOriginOf(text) ?? "environment");
    const author = sender.author === "codex" && nth > 0 ? authorOnThread(role, text) : sender.author;
    const slices: Slice[] = !block
      ? labelled(text, sender.instructions, own).flatMap((slice) =>
          slice.origin === own ? byHeadings(slice, author) : slice,
        )
      : newest.get(block.tag) === index
        ? blockSlices(text, originOfInstruction(block.source), sender)
        : [{ origin: "replaced", text }];
    return partsFrom(segment, index, slices);
  });
}

/** All skills stay one slice, so that a request's list of parts stays short. */
function byHeadings({ text, origin: own }: Slice, author: TopicKind): Slice[] {
  const slices: Slice[] = [];
  for (const { kind, name, text: section } of sectionsOf(text, author)) {
    const [origin, last] = [ORIGINS[kind] ?? own, slices.at(-1)];
    if (last?.origin === origin && kind !== "file") last.text += section;
    else slices.push({ origin, text: section, ...(kind === "file" && { detail: name }) });
  }
  return slices;
}

/** `position` is negative before the turn's prompt, zero in its item, and positive after it. */
function talkSlices(segment: Segment, position: number, speaker: Speaker, isPrompt = false): Slice[] {
  const { role, text, item } = segment;
  const whole = (origin: TokenCategory): Slice[] => [{ origin, text }];
  if (role === "tools") return whole("tools");
  if (item?.type === "reasoning" && isEncrypted(item)) return whole("reasoning");
  const [codexOrigin, kind] = [codexOriginOf(text), item && kindOfItem(item)];
  if (role === "user" && !isPrompt && (codexOrigin || kind === "instructions"))
    return whole(codexOrigin ?? "environment");
  return kind === "summary" ? whole("native-summary") : conversationSlices(segment, position, speaker);
}

/** Steered messages and skills follow the prompt in the user's role, so the last of those is only a fallback. */
function promptPosition(segments: Segment[], promptText?: string): number {
  const sent = promptText?.toWellFormed();
  const exact = segments.findLastIndex(({ role, text }) => role === "user" && text === sent);
  if (exact >= 0) return exact;
  // A gateway puts the time before a prompt, and its own notes after it.
  const stamped = sent ? segments.findLastIndex(({ role, text }) => role === "user" && text.endsWith(sent)) : -1;
  if (stamped >= 0) return stamped;
  return segments.findLastIndex(({ role, item }) => role === "user" && item && kindOfItem(item) === "conversation");
}

function labelled(text: string, known: Contribution[], otherwise: TokenCategory): Slice[] {
  const slices = mergeAdjacent(splitByKnownText(text, known), (slice) => !slice.label && slice.text.trim() === "");
  return slices.map((slice) => ({ origin: otherwise, ...slice.label, text: slice.text }));
}

/** The tag around a block counts with what it wraps. A long text travels in several blocks, and is known by theirs. */
function blockSlices(text: string, byTag: TokenCategory, { instructions }: Sender): Slice[] {
  const slices = mergeAdjacent(splitByKnownText(text, instructions), ({ label }) => !label);
  return slices.map((slice) => ({ origin: byTag, ...slice.label, text: slice.text }));
}

function conversationSlices({ role, text }: Segment, position: number, { mode, prompt }: Speaker): Slice[] {
  if (mode === "structured" && position < 0)
    return [{ origin: isSummaryText(text.replace(SUMMARY_LEAD, "")) ? "engine-summary" : "assembly", text }];
  if (role === "toolResult") return [{ origin: "tool-result", text }];
  if (role !== "user") return [{ origin: position < 0 ? "thread" : "this-turn", text }];

  const { sections = [], framing = "", rest = text } = parsePrompt(text) ?? {};
  const own = position < 0 ? "thread" : "prompt";
  const files: Contribution = { text: WORKSPACE_FILES.exec(rest)?.[0] ?? "", label: { origin: "openclaw" } };
  const around = labelled(rest, [...prompt, files], own);
  if (sections.length === 0) return around;

  // A thread-bootstrap projection is made once and meant to stay. Any other earlier one is only left over.
  const origin = position === 0 || mode === "thread-bootstrap" ? "assembly" : "stale";
  const messages = sections.map((section): Slice => ({
    ...section,
    origin: origin === "assembly" && isSummarySection(section) ? "engine-summary" : origin,
  }));
  return around.toSpliced(
    around.findIndex((slice) => slice.origin === own),
    0,
    { origin, role: "framing", text: framing },
    ...messages,
  );
}

/** Only the built-in runtime's requests name their API. It sends a history as items, and needs no projection. */
function modeInGateway({ assembly }: Entry, { input }: Step<"request">): Sender["mode"] {
  if (input.api) return "structured";
  return assembly?.contextProjection?.mode === "thread_bootstrap" ? "thread-bootstrap" : undefined;
}

/** Of a request of which nothing else is known. */
export const partsOfBody = (body: ModelRequest, author: TopicKind): RequestPart[] =>
  dissect(body, { author, instructions: [], prompt: [] });

const partsOfRequest = derivedByKey(
  (entry: Entry, _id: number, request: Step<"request">): RequestPart[] | undefined => {
    const body = bodyOf(request);
    const { purpose } = request.input;
    const isOnCodex =
      entry.last("thread") ?? (entry.root.input as Partial<SpanInput<"turn">>).setup?.runtime === "codex";
    const author = purpose === "llm" ? "plugin" : isOnCodex || body?.client_metadata ? "codex" : "openclaw";
    if (!body || purpose !== "turn") return body && partsOfBody(body, author);
    return dissect(body, {
      author,
      mode: entry.projection?.mode ?? modeInGateway(entry, request),
      promptText: entry.prepared?.promptText ?? entry.last("model-turn")?.input.promptText,
      ...contributionsOf(entry),
    });
  },
  { keepLast: 4 },
);

/** Of one of an entry's requests or, by default, of a turn's last, which holds all of it. Undefined if not captured. */
export function partsOf(entry: Entry, request = entry.requests.at(-1)): RequestPart[] | undefined {
  return request && partsOfRequest(entry, request.id, request);
}

/** The tokens of its text alone. */
export function tokensInText(entry: Entry, request: Step<"request">): number | undefined {
  const parts = partsOf(entry, request);
  return parts && sum(parts, (part) => tokensOf(part));
}

export const labelOf = ({ origin, detail }: Author): string =>
  detail ? `${TOKEN_CATEGORIES[origin].label}: ${detail}` : TOKEN_CATEGORIES[origin].label;
