import { kindOfItem } from "../../domain/codex/conventions.ts";
import { parseBlock } from "../../domain/codex/instruction-blocks.ts";
import { isSummaryText } from "../../domain/engine/messages.ts";
import { formatPrompt, formatSection, parsePrompt } from "../../domain/projection/format.ts";
import type { Projection } from "../../domain/projection/plan.ts";
import { isEncrypted } from "../../domain/requests/items.ts";
import type { ModelRequest } from "../../domain/requests/responses.ts";
import type { Step } from "../../domain/source.ts";
import { TOKEN_CATEGORIES, type TokenCategory, type TokenGroup } from "../../domain/views/token-groups.ts";
import { digest } from "../../support/values.ts";
import type { Entry } from "../conversation/conversation.ts";
import { derived } from "../conversation/derived.ts";
import { bodyOf } from "../conversation/steps.ts";
import { contributionsOf, originOfInstruction, type Author, type Contribution } from "./contributions.ts";
import { segmentsOf, type Segment } from "./segments.ts";
import { mergeAdjacent, splitByKnownText } from "./split-text.ts";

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
const INSTRUCTING_ROLES = ["instructions", "developer", "system"];
const WORKSPACE_FILES = /<workspace_files>.*?<\/workspace_files>/s;

/** What was said before the prompt is in every later request too, and is taken apart once. */
const earlierParts = derived((_segment: Segment, _sender: string, cut: () => RequestPart[]) => cut());

/** Takes a request apart by where each piece came from. Every character of it is in exactly one part. */
function dissect(request: ModelRequest, sender: Sender = { instructions: [], prompt: [] }): RequestPart[] {
  const segments = segmentsOf(request);
  const promptAt = promptPosition(segments, sender.promptText);
  const baseAt = segments.findIndex(({ role }) => INSTRUCTING_ROLES.includes(role));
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
    if (INSTRUCTING_ROLES.includes(role)) {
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
  const asEarlier = digest([sender.mode, sender.prompt]);
  segments.forEach((segment, index) => {
    const { role, item } = segment;
    const cut = (): RequestPart[] =>
      slicesOf(segment, index).map((slice) => ({
        role,
        item,
        source: TOKEN_CATEGORIES[slice.origin].source,
        segment: index,
        ...slice,
      }));
    const isEarlierTalk = index < promptAt && item !== segments[promptAt]?.item && !INSTRUCTING_ROLES.includes(role);
    const known = isEarlierTalk ? earlierParts(segment, asEarlier, cut) : undefined;
    for (const part of known?.[0]?.segment === index ? known : cut()) parts.push(part);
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

const partsOfRequest = derived(
  (entry: Entry, _id: number, request: Step<"request">): RequestPart[] | undefined => {
    const body = bodyOf(request);
    if (!body || request.input.purpose !== "turn") return body && dissect(body);
    return dissect(body, {
      mode: entry.projection?.mode,
      promptText: entry.prepared?.promptText,
      ...contributionsOf(entry),
    });
  },
  { keepLast: 4 },
);

/** Of one of an entry's requests or, by default, of a turn's last, which holds all of it. Undefined if not captured. */
export function partsOf(entry: Entry, request = entry.requests.at(-1)): RequestPart[] | undefined {
  return request && partsOfRequest(entry, request.id, request);
}

export const labelOf = ({ origin, detail }: Author): string =>
  detail ? `${TOKEN_CATEGORIES[origin].label}: ${detail}` : TOKEN_CATEGORIES[origin].label;
