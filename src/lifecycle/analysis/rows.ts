import { fullTextOf, type AgentMessage } from "../engine/messages.ts";
import { itemRole, itemText } from "../harness/responses.ts";
import type { Recording } from "../recording/recording.ts";
import { formatDuration, head } from "../support/basics.ts";
import { countTokens } from "../support/tokens.ts";
import { auditEntries } from "./compactions.ts";
import { contextEntries } from "./context.ts";
import { INSTRUCTION_SOURCES, instructionsOf, type InstructionView } from "./instructions.ts";
import type { ListName } from "./list-names.ts";
import { dissect, turnPartsOf } from "./request.ts";
import { SOURCES } from "./sources.ts";
import { messagesIn, prettyJson } from "./steps.ts";
import { historyOf, mirroredOf, projectionOf } from "./turn.ts";

const PREVIEW_CHARS = 240;
const MAX_TEXT_CHARS = 500_000;

interface Row {
  role: string;
  text: string;
  raw: unknown;
  /** One word that the window colours: a fate, a delivery, a source or a log level. */
  mark?: string;
  markLabel?: string;
  note?: string;
  /** For an audit: what is left of the text, where it was cut. */
  textAfter?: string;
  uncounted?: boolean;
}

const messageRow = (message: AgentMessage): Row => ({
  role: message.role,
  text: fullTextOf(message) || (typeof message.errorMessage === "string" ? message.errorMessage : ""),
  note: message.toolName,
  raw: message,
});

const DELIVERIES: Record<InstructionView["delivery"], string> = {
  delivered: "reached the model",
  missing: "did not reach the model",
  unknown: "no request to check",
  replaced: "still there, replaced",
  withdrawn: "still there, withdrawn",
};

function payloadRows(recording: Recording, id: number, side: "input" | "output"): Row[] {
  const [span] = recording.spans({ id });
  return ((messagesIn(span && recording[side](span)) ?? []) as AgentMessage[]).map(messageRow);
}

/** Every list that the window pages through. `id` is that of the entry or span that the list belongs to. */
const LISTS: Record<ListName, (recording: Recording, id: number) => Row[]> = {
  context: (recording, id) =>
    contextEntries(recording, id).map(({ fate, item, after = item, inThread, lostInProjection }) => ({
      ...after,
      mark: fate,
      note: inThread ? "Codex's thread still holds it" : lostInProjection && `${lostInProjection} by the projection`,
    })),

  projected(recording, id) {
    const { items = [], promptText } = projectionOf(recording, id) ?? {};
    const text = recording.output(recording.last("before_prompt_build", id))?.promptText ?? promptText;
    const injected = items.map((item): Row => ({
      role: itemRole(item),
      text: itemText(item),
      note: "thread item",
      raw: item,
    }));
    return text === undefined ? injected : [...injected, { role: "prompt", text, raw: text }];
  },

  instructions: (recording, id) =>
    instructionsOf(recording, id).map((part) => ({
      role: INSTRUCTION_SOURCES[part.source],
      text: part.text,
      mark: part.delivery,
      markLabel: DELIVERIES[part.delivery],
      raw: part,
    })),

  request(recording, id) {
    const [span] = recording.spans({ id, kinds: ["request"] });
    const { body, purpose } = span ? recording.input(span) : {};
    if (!span || !body) return [];
    if (purpose !== "turn")
      return dissect(body, undefined).map(({ role, text, item }) => ({ role, text, raw: item ?? text }));

    const [previous] = recording.spans({ kinds: ["turn"], turn: (span.turn ?? 0) - 1 });
    const known = Map.groupBy(
      (previous && turnPartsOf(recording, previous.id)) ?? [],
      ({ role, text }) => `${role} ${text}`,
    );
    return dissect(body, projectionOf(recording, span.rootId)?.mode).map(({ source, role, text, item }) => ({
      role,
      text,
      mark: source,
      markLabel: SOURCES[source],
      note: known.size === 0 || known.get(`${role} ${text}`)?.pop() ? undefined : "new",
      raw: item ?? (role === "tools" ? body.tools : text),
    }));
  },

  transcript: (recording, id) => [
    ...historyOf(recording, id).map(messageRow),
    ...mirroredOf(recording, id).map((message) => ({ ...messageRow(message), mark: "added", markLabel: "this turn" })),
  ],

  audit: (recording, id) =>
    (auditEntries(recording, id) ?? []).map(({ fate, item, after }) => ({
      role: item.kind === "conversation" ? item.role : item.kind,
      text: item.text,
      textAfter: fate === "truncated" ? after?.text : undefined,
      mark: fate,
      raw: fate === "truncated" ? { before: item.raw, after: after?.raw } : item.raw,
    })),

  protocol: (recording, rootId) =>
    recording.spans({ kinds: ["frame"], rootId }).map((span) => {
      const { direction, method, body, durationMs, failed } = recording.input(span);
      const text = typeof body === "string" ? body : JSON.stringify(body);
      const note = durationMs === undefined ? undefined : `response, ${formatDuration(durationMs)}`;
      return { role: method ?? "", text, mark: failed ? "error" : direction, note, raw: body, uncounted: true };
    }),

  logs: (recording, parentId) =>
    recording.spans({ kinds: ["log"], parentId }).map((span) => {
      const entry = recording.input(span);
      const note = span.background ? "background" : undefined;
      return {
        role: entry.source ?? "host",
        text: entry.message,
        mark: entry.level,
        note,
        raw: entry,
        uncounted: true,
      };
    }),

  "input-messages": (recording, id) => payloadRows(recording, id, "input"),
  "output-messages": (recording, id) => payloadRows(recording, id, "output"),
};

export interface RowView extends Pick<Row, "role" | "mark" | "markLabel" | "note"> {
  /** In the whole list, whatever the filter. */
  index: number;
  preview: string;
  tokens?: number;
  tokensAfter?: number;
}

export interface RowPage {
  total: number;
  offset: number;
  rows: RowView[];
}

/** A page of a list. Without an offset it is the last page, where the newest rows are. */
export function rowPage(
  recording: Recording,
  {
    list,
    id,
    filter = "",
    offset: asked,
    limit,
  }: { list: ListName; id: number; filter?: string; offset?: number; limit: number },
): RowPage {
  const wanted = filter.trim().toLowerCase();
  const matches = ({ role, text, mark, markLabel, note }: Row): boolean =>
    wanted === "" || [role, markLabel ?? mark, note, text].some((field) => field?.toLowerCase().includes(wanted));
  const rows: Row[] = LISTS[list](recording, id);
  const found = [...rows.entries()].filter(([, row]) => matches(row));
  const offset = Math.max(0, Math.min(asked ?? Infinity, found.length - limit));

  const page = found
    .slice(offset, offset + limit)
    .map(([index, { role, mark, markLabel, note, text, textAfter, uncounted }]) => ({
      index,
      role,
      mark,
      markLabel,
      note,
      preview: head(text, PREVIEW_CHARS),
      tokens: uncounted ? undefined : countTokens(text),
      tokensAfter: textAfter === undefined ? undefined : countTokens(textAfter),
    }));
  return { total: found.length, offset, rows: page };
}

export function rowDetail(
  recording: Recording,
  { list, id, index }: { list: ListName; id: number; index: number },
): { text: string; textAfter?: string; json: string } | undefined {
  const row: Row | undefined = LISTS[list](recording, id)[index];
  const clip = (text: string): string =>
    text.length > MAX_TEXT_CHARS ? `${head(text, MAX_TEXT_CHARS)}\n… (cut for display)` : text;
  return row && { text: clip(row.text), textAfter: row.textAfter && clip(row.textAfter), json: prettyJson(row.raw) };
}
