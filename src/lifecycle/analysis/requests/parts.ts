import { kindOfItem } from "../../domain/codex/conventions.ts";
import { parseBlock } from "../../domain/codex/instruction-blocks.ts";
import { isSummaryText } from "../../domain/engine/messages.ts";
import { formatPrompt, formatSection, parsePrompt } from "../../domain/projection/format.ts";
import type { Projection } from "../../domain/projection/plan.ts";
import { isEncrypted, itemRole, itemText, type HistoryItem } from "../../domain/requests/items.ts";
import type { ModelRequest } from "../../domain/requests/responses.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import { TOKEN_CATEGORIES, type TokenCategory, type TokenGroup } from "../../domain/views/token-groups.ts";
import { recent, recentlyUsed, remembered } from "../conversation/derived.ts";
import { bodyOf, projectionOf, turnRequestsOf } from "../conversation/entry.ts";
import { contributionsOf, originOfInstruction, type Author, type Contribution } from "./contributions.ts";
import { mergeAdjacent, splitByKnownText } from "./split-text.ts";

/** A stretch of a request as it is sent: the tools, the instructions, an item, or one part of a message. */
export interface Segment {
  role: string;
  text: string;
  /** The item that it is, or is in. */
  item?: HistoryItem;
}

export interface RequestPart extends Segment, Author {
  source: TokenGroup;
  /** The position of the segment that it was cut from. */
  segment: number;
}

/** What is known of the turn that sent a request. */
interface Sender {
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
const WORKSPACE_FILES = /<workspace_files>.*?<\/workspace_files>/s;

const segmentsOfItem = remembered((item: HistoryItem): Segment[] => {
  const role = item.type === "additional_tools" ? "tools" : itemRole(item);
  const pieces = item.type === "message" ? item.content.map((each) => ({ ...item, content: [each] })) : [item];
  return pieces.map((piece) => ({ role, text: itemText(piece), item }));
});

/** In the order in which a provider caches them. The tools are a field with some models and an item with others. */
export const segmentsOf = recent(({ tools, instructions, input }: ModelRequest): Segment[] => {
  const fields = [
    { role: "tools", text: tools?.length ? JSON.stringify(tools) : "" },
    { role: "instructions", text: instructions ?? "" },
  ];
  const segments: Segment[] = fields.filter(({ text }) => text !== "");
  for (const item of input) for (const segment of segmentsOfItem(item)) segments.push(segment);
  return segments;
});

/** Takes a request apart by where each piece came from. Every character of it is in exactly one part. */
function dissect(request: ModelRequest, sender: Sender = { instructions: [], prompt: [] }): RequestPart[] {
  const segments = segmentsOf(request);
  const promptAt = promptPosition(segments, sender.promptText);
  const baseAt = segments.findIndex(({ role }) => ["instructions", "developer", "system"].includes(role));
  const newestBlocks = new Map<string | undefined, number>();
  segments.forEach(({ role, text }, index) => role === "developer" && newestBlocks.set(parseBlock(text)?.tag, index));

  const slicesOf = (segment: Segment, index: number): Slice[] => {
    const { role, text, item } = segment;
    const whole = (origin: TokenCategory): Slice[] => [{ origin, text }];
    if (role === "tools") return whole("tools");
    if (item?.type === "reasoning" && isEncrypted(item)) return whole("reasoning");
    const block = role === "developer" ? parseBlock(text) : undefined;
    if (block)
      return newestBlocks.get(block.tag) === index
        ? blockSlices(text, originOfInstruction(block.source), sender)
        : whole("replaced");

    const [, codexOrigin] = CODEX_TEXTS.find(([start]) => start.test(text)) ?? [];
    if (["instructions", "developer", "system"].includes(role)) {
      return labelled(text, sender.instructions, index === baseAt ? "base" : (codexOrigin ?? "environment"));
    }
    const kind = item && kindOfItem(item);
    if (role === "user" && index !== promptAt && (codexOrigin || kind === "instructions"))
      return whole(codexOrigin ?? "environment");
    if (kind === "summary") return whole("native-summary");
    return conversationSlices(segment, item === segments[promptAt]?.item ? 0 : index - promptAt, sender);
  };
  // Every turn's request is taken apart, and `flatMap` would take most of that time.
  const parts: RequestPart[] = [];
  segments.forEach((segment, index) => {
    const { role, item } = segment;
    for (const slice of slicesOf(segment, index))
      parts.push({ role, item, source: TOKEN_CATEGORIES[slice.origin].source, segment: index, ...slice });
  });
  return parts;
}

/** Steered messages and skills follow the prompt in the user's role, so the last of those is only a fallback. */
function promptPosition(segments: Segment[], promptText?: string): number {
  const sent = promptText?.toWellFormed();
  const exact = segments.findLastIndex(({ role, text }) => role === "user" && text === sent);
  if (exact >= 0) return exact;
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

/** `position` is negative before the turn's prompt, zero at it, and positive after it. */
function conversationSlices({ role, text }: Segment, position: number, { mode, prompt }: Sender): Slice[] {
  if (mode === "structured" && position < 0)
    return [{ origin: isSummaryText(text) ? "engine-summary" : "assembly", text }];
  if (role === "toolResult") return [{ origin: "tool-result", text }];
  if (role !== "user") return [{ origin: position < 0 ? "thread" : "this-turn", text }];

  const { sections = [], rest = text } = parsePrompt(text) ?? {};
  const own = position < 0 ? "thread" : "prompt";
  const files: Contribution = { text: WORKSPACE_FILES.exec(rest)?.[0] ?? "", label: { origin: "openclaw" } };
  const around = labelled(rest, [...prompt, files], own);
  if (sections.length === 0) return around;

  // A thread-bootstrap projection is made once and meant to stay. Any other earlier one is only left over.
  const origin = position === 0 || mode === "thread-bootstrap" ? "assembly" : "stale";
  const messages = sections.map((section): Slice => {
    const isSummary = section.role.endsWith("Summary") || isSummaryText(section.text);
    return { ...section, origin: origin === "assembly" && isSummary ? "engine-summary" : origin };
  });
  const labels = sections.map((section) => formatSection(section.role, ""));
  const framing: Slice = { origin, role: "framing", text: formatPrompt(labels, "") };
  return around.toSpliced(
    around.findIndex((slice) => slice.origin === own),
    0,
    framing,
    ...messages,
  );
}

/** Undefined when the request was not captured. */
export const partsOf = recentlyUsed((recording, span: Span<"request">): RequestPart[] | undefined => {
  const body = bodyOf(recording, span);
  if (!body || recording.input(span).purpose !== "turn") return body && dissect(body);
  return dissect(body, {
    mode: projectionOf(recording, span.rootId)?.mode,
    promptText: recording.output(recording.last("before_prompt_build", span.rootId))?.promptText,
    ...contributionsOf(recording, span.rootId),
  });
});

/** The parts of a turn's last request, if one was captured. */
export function turnPartsOf(recording: Recording, rootId: number): RequestPart[] | undefined {
  const span = turnRequestsOf(recording, rootId).at(-1);
  return span && partsOf(recording, span);
}

export const labelOf = ({ origin, detail }: Author): string =>
  detail ? `${TOKEN_CATEGORIES[origin].label}: ${detail}` : TOKEN_CATEGORIES[origin].label;
