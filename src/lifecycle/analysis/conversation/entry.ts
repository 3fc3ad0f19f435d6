import type { AssembleResult } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { Projection } from "../../domain/projection/plan.ts";
import { isPartial, type ModelRequest } from "../../domain/requests/responses.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";

// Small readers of what a turn recorded. `rootId` is the id of the turn's own span.

export function historyOf(recording: Recording, rootId: number): AgentMessage[] {
  return recording.output(recording.last("read-mirror", rootId))?.messages ?? [];
}

/** What was projected: the engine's assembly, or the user's edit of it. */
export function assemblyOf(recording: Recording, rootId: number): AssembleResult | undefined {
  return recording.output(recording.last("edit", rootId)) ?? recording.output(recording.last("assemble", rootId));
}

export function projectionOf(recording: Recording, rootId: number): Projection | undefined {
  return recording.output(recording.last("project", rootId));
}

export function mirroredOf(recording: Recording, rootId: number): AgentMessage[] {
  const span = recording.last("mirror", rootId);
  return span ? recording.input(span).messages : [];
}

/** The requests of the conversation itself, without a compaction's or an engine's own. */
export function turnRequestsOf(recording: Recording, rootId: number): Span<"request">[] {
  return recording.spans({ kinds: ["request"], rootId }).filter((span) => recording.input(span).purpose === "turn");
}

/** A request's body, if all of it was captured. Nothing may be concluded from a part. */
export function bodyOf(recording: Recording, span: Span<"request">): ModelRequest | undefined {
  const { body } = recording.input(span);
  return body && !isPartial(body) ? body : undefined;
}

/** The turn's last request, which holds all of it. Undefined when none was captured. */
export function lastRequestOf(recording: Recording, rootId: number): ModelRequest | undefined {
  const span = turnRequestsOf(recording, rootId).at(-1);
  return span && bodyOf(recording, span);
}

export const durationOf = ({ startedAt, endedAt }: Span): number | undefined =>
  endedAt === null ? undefined : endedAt - startedAt;
