import type { ListName } from "../../domain/views/list-names.ts";
import { excerpt, searchPattern } from "../../domain/views/presence.ts";
import { head } from "../../support/basics.ts";
import { candidatesIn } from "../../support/lazy-list.ts";
import { countTokens, isTooLongToCount } from "../../support/tokens.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { auditOrder } from "./audit-order.ts";
import { LISTS, type Row } from "./lists.ts";
import { prettyJson } from "./steps.ts";

const PREVIEW_CHARS = 240;
const MAX_TEXT_CHARS = 500_000;

export interface RowView extends Pick<Row, "role" | "mark" | "markLabel" | "note" | "encrypted" | "onWire"> {
  /** In the whole list, whatever the filter. */
  index: number;
  /** The text's start or, under a filter, the part of it that matches. */
  preview: string;
  tokens?: number;
  tokensAfter?: number;
  estimated?: boolean;
}

export interface RowPage {
  /** The rows that match the filter, and all rows. */
  total: number;
  unfiltered: number;
  offset: number;
  rows: RowView[];
}

export interface PageQuery {
  list: ListName;
  id: number;
  limit: number;
  filter?: string;
  /** Among the rows that match. With neither this nor `around`, the page is the last, where the newest rows are. */
  offset?: number;
  /** A row of the unfiltered list to centre the page on. A negative index counts from the end. */
  around?: number;
  /** An audit also lists the instructions that were written anew. A filter or a link reaches them anyway. */
  unfolded?: boolean;
}

/** Words that a row is labelled with and that are not in its file, which therefore cannot rule it out. */
const LABELS = [
  "kept",
  "truncated",
  "dropped",
  "added",
  "this turn",
  "summary",
  "instructions",
  "toolCall",
  "toolResult",
];

function matching(rows: Row[], filter: string, pattern: RegExp): number[] {
  const matches = ({ role, text, mark, markLabel, note }: Row): boolean =>
    [role, markLabel ?? mark, note, text].some((field) => field && pattern.test(field));
  return (LABELS.some((label) => pattern.test(label)) ? rows.entries() : candidatesIn(rows, filter.trim()))
    .filter(([, row]) => matches(row))
    .map(([index]) => index)
    .toArray();
}

/** The rows to list, where they are not all of them in their own order. */
function listed(conversation: Conversation, rows: Row[], query: Omit<PageQuery, "limit">): number[] | undefined {
  const { list, id, filter = "", around, unfolded = false } = query;
  const pattern = searchPattern(filter);
  const found = pattern && matching(rows, filter, pattern);
  if (list !== "audit") return found;
  const order = auditOrder(conversation, id, unfolded || found !== undefined);
  if (!found) return around === undefined || order.includes(around) ? order : auditOrder(conversation, id, true);
  const matches = new Set(found);
  return order.filter((index) => matches.has(index));
}

export function rowPage(conversation: Conversation, { list, id, limit, filter = "", ...from }: PageQuery): RowPage {
  const rows = LISTS[list](conversation, id);
  const pattern = searchPattern(filter);
  const found = listed(conversation, rows, { list, id, filter, ...from });
  const total = (found ?? rows).length;
  const around = from.around === undefined ? undefined : from.around + (from.around < 0 ? rows.length : 0);
  const centre = around === undefined ? Infinity : (found?.indexOf(around) ?? around);
  const offset = Math.max(0, Math.min(from.offset ?? centre - Math.floor(limit / 2), total - limit));

  const page = Array.from({ length: Math.min(limit, total) }, (_unused, position): RowView => {
    const index = found?.[offset + position] ?? offset + position;
    const { role, mark, markLabel, note, text, textAfter, uncounted, encrypted, onWire } = rows[index] as Row;
    return {
      index,
      role,
      mark,
      markLabel,
      note,
      encrypted,
      onWire,
      preview: excerpt(text, pattern, PREVIEW_CHARS),
      tokens: uncounted || encrypted ? undefined : countTokens(text),
      tokensAfter: textAfter === undefined ? undefined : countTokens(textAfter),
      estimated: isTooLongToCount(text) || undefined,
    };
  });
  return { total, unfiltered: rows.length, offset, rows: page };
}

export function rowDetail(
  conversation: Conversation,
  { list, id, index }: { list: ListName; id: number; index: number },
): { text: string; textAfter?: string; json: string } | undefined {
  const row: Row | undefined = LISTS[list](conversation, id)[index];
  const clip = (text: string): string =>
    text.length > MAX_TEXT_CHARS ? `${head(text, MAX_TEXT_CHARS)}\n… (cut for display)` : text;
  return row && { text: clip(row.text), textAfter: row.textAfter && clip(row.textAfter), json: prettyJson(row.raw) };
}
