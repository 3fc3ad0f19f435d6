import type { AssembleResult } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { Projection } from "../../domain/projection/plan.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span, SpanInput } from "../../domain/spans.ts";
import type { PreparedTurn } from "../../domain/turn/prepared.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import type { Compaction } from "../compactions/compactions.ts";
import { contextEntries } from "../context/context-entries.ts";
import { projectionOf, turnRequestsOf } from "../conversation/entry.ts";
import type { Hit } from "./finding.ts";

/** What a turn that ran here recorded. A turn of an imported file has none of this. */
export interface TurnFacts extends SpanInput<"turn"> {
  root: Span<"turn">;
  sessionFile: string;
  history: AgentMessage[];
  assemble?: Span<"assemble">;
  /** The engine's own work: absent when it failed, or when the user edited it. */
  assembly?: AssembleResult;
  projection?: Projection;
  prepared?: Omit<PreparedTurn, "projection">;
  requests: Span<"request">[];
}

export interface Turn extends TurnFacts {
  recording: Recording;
  /** The turn before, if it had the same settings and transcript. */
  previous?: TurnFacts;
  /** The compactions that began since the turn before did. */
  compactions: Compaction[];
}

export interface Session {
  recording: Recording;
  turns: Span<"turn">[];
  compactions: Compaction[];
  pins: string[];
}

/** Its answer is remembered once the turn has ended, so it must not depend on background work or later turns. */
export type TurnRule = (turn: Turn) => Hit | undefined;
export type SessionRule = (session: Session) => Hit[];

export function factsOf(recording: Recording, root: Span<"turn">): TurnFacts | undefined {
  const assemble = recording.last("assemble", root.id);
  const reading = assemble && recording.last("read-mirror", root.id);
  if (!reading) return undefined;
  return {
    ...recording.input(root),
    root,
    sessionFile: recording.input(reading).sessionFile,
    history: recording.output(reading)?.messages ?? [],
    assemble,
    assembly: recording.last("edit", root.id) ? undefined : recording.output(assemble),
    projection: projectionOf(recording, root.id),
    prepared: recording.output(recording.last("before_prompt_build", root.id)),
    requests: turnRequestsOf(recording, root.id),
  };
}

export const atStep = ({ rootId, id }: Span): ViewLink => ({ rootId, spanId: id, view: "step" });

/** A message in the Context pane, by its position in the mirror or in the assembly. */
export function atMessage(turn: Turn, side: "inHistory" | "inAssembly", position: number | undefined): ViewLink {
  const { id } = turn.root;
  const index =
    position === undefined ? -1 : contextEntries(turn.recording, id).findIndex((row) => row[side] === position);
  const place = { rootId: id, spanId: turn.assemble?.id, view: "context" } as const;
  return index < 0 ? place : { ...place, row: { list: "context", id, index } };
}

export function atRequest({ rootId, id }: Span<"request">, index = -1): ViewLink {
  return { rootId, spanId: id, view: "request", ...(index >= 0 && { row: { list: "request", id, index } }) };
}
