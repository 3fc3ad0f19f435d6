import { z } from "zod";
import { estimateTokensIn } from "../../support/estimate.ts";
import { digest } from "../../support/values.ts";
import type { AssembleResult } from "../engine/contract.ts";
import type { AgentMessage } from "../engine/messages.ts";
import type { HistoryItem } from "../requests/items.ts";
import { projectAsItems } from "./items.ts";
import { budgetForCarryingOver, contextCharLimit, type ProjectionLoss } from "./limits.ts";
import type { ProjectionMode } from "./modes.ts";
import { projectContextEngineAssemblyForCodex, withoutTrailingPrompt } from "./text.ts";

/** What a thread was built from, which decides whether the next turn can go on using it. */
export const threadContentsShape = z.discriminatedUnion("mode", [
  z.object({ mode: z.literal("conversation") }),
  z.object({
    mode: z.literal("thread-bootstrap"),
    engineId: z.string(),
    epoch: z.string(),
    fingerprint: z.string().optional(),
  }),
  z.object({ mode: z.literal("structured"), itemCount: z.int(), digest: z.string() }),
]);
export type ThreadContents = z.infer<typeof threadContentsShape>;

export interface ProjectionRequest {
  prompt: string;
  history: AgentMessage[];
  /** Absent when `assemble` failed. */
  assembly?: AssembleResult;
  engineId: string;
  /** `auto` follows what the engine asks for. */
  requested: ProjectionMode | "auto";
  tokenBudget: number;
  /** How many tokens the prompt may have, before the host leaves the bound thread. */
  roomInThread?: number;
}

/** The bound thread's contents, or the reason why there is no thread to go on with. */
export type BoundThread = { contents: ThreadContents } | { unusable: string };

export interface Projection {
  /** `none` leaves the history to the runtime. */
  mode: ProjectionMode | "none";
  promptText: string;
  /** History to add to the thread before the prompt. */
  items: HistoryItem[];
  /** Why this turn needs a new thread. Absent when the bound one goes on. */
  newThread?: string;
  /** What the thread holds once `items` are in it. */
  contents: ThreadContents;
  loss?: ProjectionLoss;
}

const CONVERSATION: ThreadContents = { mode: "conversation" };
const THREAD_FULL = "the thread had reached OpenClaw's limit";
const MODE_CHANGED = "the engine or its projection changed";

/** Decides what Codex is sent for a turn, and on which thread. */
export function planProjection(request: ProjectionRequest, thread: BoundThread): Projection {
  const { roomInThread = Infinity, history, tokenBudget } = request;
  const planned = planOn(request, thread);
  if (planned.newThread !== undefined || estimateTokensIn(planned.promptText.length) < roomInThread) return planned;
  const anew = planOn(request, { unusable: THREAD_FULL });
  if (anew.mode !== "none") return anew;
  // With no engine's context to project, OpenClaw carries the transcript over as text, and takes more care of the room.
  const carried = { ...request, tokenBudget: budgetForCarryingOver(tokenBudget) };
  return { ...anew, ...asText({ messages: history, estimatedTokens: 0 }, carried, "elide") };
}

function planOn(request: ProjectionRequest, thread: BoundThread): Projection {
  const { assembly, engineId, requested } = request;
  if (!assembly) return unprojected(request, thread);
  // `legacy` asks for a projection only when the user has edited its assembly.
  if (engineId === "legacy" && !assembly.contextProjection)
    return unprojected(request, keptIf(thread, unlessConversation));

  const { mode: asked, epoch, fingerprint } = assembly.contextProjection ?? {};
  const mode = requested === "auto" ? (asked === "thread_bootstrap" ? "thread-bootstrap" : "per-turn") : requested;
  if (mode === "structured")
    return structured(withoutTrailingPrompt(assembly.messages, request.prompt), request, thread);
  if (mode === "thread-bootstrap" && epoch) {
    return threadBootstrap(assembly, request, thread, { mode, engineId, epoch, fingerprint });
  }
  return perTurn(assembly, request, keptIf(thread, unlessConversation));
}

/** What a thread holds once a turn has added these messages to it. */
export function contentsAfter(contents: ThreadContents, turn: AgentMessage[]): ThreadContents {
  return contents.mode === "structured" ? holding(projectAsItems(turn).items, contents) : contents;
}

/** What each item last made of the chain before it. The items of a message are the same from turn to turn. */
const links = new WeakMap<HistoryItem, { before: string; after: string }>();

function extended(before: string, item: HistoryItem): string {
  const known = links.get(item);
  if (known?.before === before) return known.after;
  const after = digest([before, item]);
  links.set(item, { before, after });
  return after;
}

/** A chained digest can be extended without the items behind it. */
function holding(
  items: HistoryItem[],
  earlier = { itemCount: 0, digest: "" },
): ThreadContents & { mode: "structured" } {
  const chained = items.reduce(extended, earlier.digest);
  return { mode: "structured", itemCount: earlier.itemCount + items.length, digest: chained };
}

const unlessConversation = (held: ThreadContents): string | undefined =>
  held.mode === "conversation" ? undefined : MODE_CHANGED;

function keptIf(thread: BoundThread, objection: (held: ThreadContents) => string | undefined): BoundThread {
  const unusable = "contents" in thread ? objection(thread.contents) : undefined;
  return unusable ? { unusable } : thread;
}

function unprojected({ prompt, history, tokenBudget }: ProjectionRequest, thread: BoundThread): Projection {
  if ("contents" in thread) return { mode: "none", promptText: prompt, items: [], contents: thread.contents };
  const seed = projectAsItems(history, contextCharLimit(tokenBudget));
  return { mode: "none", promptText: prompt, ...seed, newThread: thread.unusable, contents: CONVERSATION };
}

function asText(
  assembly: AssembleResult,
  { prompt, history, tokenBudget }: ProjectionRequest,
  toolPayloadMode: "elide" | "preserve",
): Pick<Projection, "promptText" | "items" | "loss"> {
  const { promptText, loss } = projectContextEngineAssemblyForCodex({
    assembledMessages: assembly.messages,
    originalHistoryMessages: history,
    prompt,
    tokenBudget,
    toolPayloadMode,
  });
  return { promptText, items: [], loss };
}

function perTurn(assembly: AssembleResult, request: ProjectionRequest, thread: BoundThread): Projection {
  const newThread = "unusable" in thread ? thread.unusable : undefined;
  return { mode: "per-turn", ...asText(assembly, request, "elide"), newThread, contents: CONVERSATION };
}

function threadBootstrap(
  assembly: AssembleResult,
  request: ProjectionRequest,
  bound: BoundThread,
  contents: ThreadContents & { mode: "thread-bootstrap" },
): Projection {
  const thread = keptIf(bound, (held) => {
    if (held.mode !== contents.mode || held.engineId !== contents.engineId) return MODE_CHANGED;
    if (held.epoch !== contents.epoch) return `the epoch changed from ${held.epoch} to ${contents.epoch}`;
    return held.fingerprint === contents.fingerprint ? undefined : "the assembly's fingerprint changed";
  });
  if ("contents" in thread) return { mode: contents.mode, promptText: request.prompt, items: [], contents };
  return { mode: contents.mode, ...asText(assembly, request, "preserve"), newThread: thread.unusable, contents };
}

function structured(messages: AgentMessage[], { prompt }: ProjectionRequest, bound: BoundThread): Projection {
  const { items, loss } = projectAsItems(messages);
  const whole = { mode: "structured", promptText: prompt, items, loss, contents: holding(items) } as const;
  if ("unusable" in bound) return { ...whole, newThread: bound.unusable };
  const held = bound.contents;
  if (held.mode !== "structured") return { ...whole, newThread: MODE_CHANGED };
  if (holding(items.slice(0, held.itemCount)).digest === held.digest)
    return { ...whole, items: items.slice(held.itemCount) };
  return { ...whole, newThread: "the assembly no longer extends what the thread holds" };
}
