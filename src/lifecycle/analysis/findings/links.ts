import type { Step } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import { contextEntries } from "../context/context-entries.ts";
import type { Turn } from "../conversation/conversation.ts";

// Where a finding leads in the window.

export const atStep = ({ rootId, id }: Span): ViewLink => ({ rootId, spanId: id, view: "step" });

export const atAudit = (rootId: number, spanId?: number): ViewLink => ({ rootId, spanId, view: "compaction" });

/** A message in the Context pane, by its position in the mirror or in the assembly. */
export function atMessage(turn: Turn, side: "inHistory" | "inAssembly", position: number | undefined): ViewLink {
  const { id } = turn;
  const index = position === undefined ? -1 : contextEntries(turn).findIndex((row) => row[side] === position);
  const place = { rootId: id, spanId: turn.last("assemble")?.id, view: "context" } as const;
  return index < 0 ? place : { ...place, row: { list: "context", id, index } };
}

export function atRequest({ rootId, id }: Step<"request">, index = -1): ViewLink {
  return { rootId, spanId: id, view: "request", ...(index >= 0 && { row: { list: "request", id, index } }) };
}
