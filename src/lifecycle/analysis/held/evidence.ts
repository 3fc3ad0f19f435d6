import type { CallRecord } from "../../domain/calls.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import { TOKEN_KINDS } from "../../domain/pricing.ts";
import { readBody } from "../../domain/requests/bodies.ts";
import type { Step } from "../../domain/source.ts";
import { Entry, type Turn } from "../conversation/conversation.ts";
import { partsOfBody } from "../requests/parts.ts";
import { assembledContext } from "./assembled.ts";
import { capturedContext, contextOfParts, contextOfRequest } from "./captured.ts";
import type { Context } from "./context.ts";
import { indexedContext } from "./indexed.ts";

/** Why nothing shows what the model held in a turn. */
export type Blank = "running" | "replayed" | "not sent" | "no reply" | "not captured";

/** What the model held at the end of a turn, by the best evidence that there is. */
export function contextOf(turn: Turn): Context | undefined {
  const [captured, held] = [capturedContext(turn), turn.root.indexed?.held];
  if (captured || !held) return captured;
  return (held.ofThread ? undefined : assembledContext(turn)) ?? indexedContext(turn, held);
}

export function whyBlank(turn: Turn): Blank {
  if (turn.isRunning) return "running";
  if (!turn.conversation.has("host")) return "no reply";
  const sent = turn.last("model-turn");
  if (sent?.output?.replayed) return "replayed";
  // A crash can lose a turn's last steps.
  return turn.root.output && !sent ? "not sent" : "not captured";
}

/** The request that a call of the ledger is. A file's is known by its counts. */
export function isRequestOf({ stepId, usage }: CallRecord, { id, output }: Step<"request">): boolean {
  if (stepId !== undefined || usage === "incomplete") return stepId === id;
  return output?.usage !== undefined && TOKEN_KINDS.every((kind) => output.usage?.[kind] === usage[kind]);
}

/** Of a call that the recorder kept, and that no turn made. */
export function contextOfStray(call: CallRecord): Context | undefined {
  const { api, body } = call.request?.() ?? {};
  const read = body && readBody({ api, body });
  return read && contextOfParts(partsOfBody(read, "openclaw"), () => undefined);
}

/** What the model held in one call, without its reply. */
export function contextOfCall(entry: Entry, call: CallRecord): Context | undefined {
  // A file can have 100,000 calls, so no steps are looked for that it cannot have.
  const { source } = entry.conversation;
  const request = source.has("request") ? entry.steps("request").find((step) => isRequestOf(call, step)) : undefined;
  const captured = request && contextOfRequest(entry, request);
  const held = entry.root.indexed?.heldIn?.(call);
  if (captured || !held) return captured;
  const mayBeAssembled = !held.ofThread && source.has("assembly") && entry.is("turn");
  return (
    (mayBeAssembled && assembledContext(entry, () => saidBefore(entry, call))) || indexedContext(entry, held, true)
  );
}

/** The replies in a transcript and the calls that it has counts of are in the same order. */
function saidBefore(turn: Turn, call: CallRecord): AgentMessage[] {
  const replies =
    turn.last("mirror")?.indexed?.outlines?.flatMap(({ role }, at) => (role === "assistant" ? at : [])) ?? [];
  const later = turn.root.indexed?.calls?.filter(({ sent, at }) => sent && at >= call.at).length ?? 1;
  return turn.said.slice(0, replies.at(-later));
}
