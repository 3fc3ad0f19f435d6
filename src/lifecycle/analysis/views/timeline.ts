import { promptTokens } from "../../domain/engine/runtime-context.ts";
import type { TurnSetup } from "../../domain/settings/setup.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span, TurnResult } from "../../domain/spans.ts";
import type { TurnStatus } from "../../domain/turn/outcome.ts";
import type { TokenGroup } from "../../domain/views/token-groups.ts";
import { head, plural } from "../../support/basics.ts";
import { countTokens } from "../../support/tokens.ts";
import { compactionsOf, type AuditSummary, type Compaction } from "../compactions/compactions.ts";
import { describeLayer } from "../compactions/layers.ts";
import { perEndedSpan } from "../conversation/derived.ts";
import { durationOf, turnRequestsOf } from "../conversation/entry.ts";
import { turnPartsOf } from "../requests/parts.ts";
import { chatOf, type ChatLine } from "./chat.ts";

const ENTRY_KINDS = ["turn", "compaction", "command", "import", "load-plugin", "check"] as const;
type EntrySpan = { [Kind in (typeof ENTRY_KINDS)[number]]: Span<Kind> }[(typeof ENTRY_KINDS)[number]];
const SHOWN_CHARS = 600;
const NEIGHBOURS = 10;

/** One thing that the user did, with its outcome. */
export interface TimelineEntry {
  id: number;
  kind: EntrySpan["kind"];
  turn: number | null;
  status: TurnStatus | "running";
  durationMs?: number;
  text: string;
  reply?: string;
  error?: string;
  setup?: TurnSetup;
  engineId?: string;
  threadId?: string;
  /** Why this turn began a thread, if it did. */
  newThread?: string;
  edited?: boolean;
  replayed?: boolean;
  chat: ChatLine[];
  heartbeat?: TurnResult["heartbeat"];
  yielded?: boolean;
  /** The last request by source, counted by us. Absent when it was not captured. */
  tokens?: Partial<Record<TokenGroup, number>>;
  /** The last request as the provider counted it. */
  reported?: { input: number; cached: number };
  compactedBy: AuditSummary["backend"][];
}

type Outcome = Partial<TimelineEntry> & Pick<TimelineEntry, "text">;

const clip = (text?: string): string | undefined =>
  text && (text.length > SHOWN_CHARS ? `${head(text, SHOWN_CHARS)}…` : text);

function turnOutcome(recording: Recording, root: Span<"turn">): Outcome {
  const { prompt, setup } = recording.input(root);
  const { status, reply, error, threadId, heartbeat, yielded } = recording.output(root) ?? {};
  const project = recording.last("project", root.id);
  const thread = recording.output(recording.last("thread", root.id));
  const usage = recording.output(turnRequestsOf(recording, root.id).at(-1))?.usage;
  return {
    text: prompt,
    status,
    reply,
    error,
    setup,
    heartbeat,
    yielded,
    engineId: project && recording.input(project).engineId,
    threadId: threadId ?? thread?.threadId,
    newThread: thread?.action === "started" ? thread.reason : undefined,
    edited: recording.last("edit", root.id) !== undefined,
    replayed: recording.output(recording.last("model-turn", root.id))?.replayed,
    reported: usage && { input: promptTokens(usage), cached: usage.cacheRead },
  };
}

function outcomeOf(recording: Recording, root: EntrySpan): Outcome {
  switch (root.kind) {
    case "turn":
      return turnOutcome(recording, root);
    case "compaction": {
      const { instructions = "", delegated, setup } = recording.input(root);
      const result = recording.output(root);
      const text = delegated ? "Native compaction, asked for by the engine" : `/compact ${instructions}`.trim();
      return result?.ok === false ? { text, setup, status: "failed", error: result.reason } : { text, setup };
    }
    case "check":
      return {
        text: recording.input(root).text,
        reply: recording.output(root)?.text,
        status: recording.output(root)?.fault && "failed",
      };
    case "command":
      return { text: recording.input(root).text, reply: recording.output(root)?.text };
    case "import": {
      const result = recording.output(root);
      const reply = result && [`Imported ${plural(result.messageCount, "message")}.`, ...result.warnings].join("\n");
      return { text: `Import ${recording.input(root).file}`, reply };
    }
    case "load-plugin":
      return { text: `Load the plugin ${recording.input(root).id}` };
  }
}

/** What each layer did in a `/compact`, with those that failed set apart. */
function layersOf({ layers, ok, reason }: Compaction): Pick<TimelineEntry, "reply" | "error"> {
  const told = (succeeded: boolean): string | undefined =>
    clip(
      layers
        .filter((layer) => layer.ok === succeeded)
        .map(describeLayer)
        .join(" "),
    ) || undefined;
  return { reply: told(true), error: told(false) ?? (ok ? undefined : clip(reason)) };
}

const tokensOf = perEndedSpan((recording, root: EntrySpan): TimelineEntry["tokens"] => {
  const parts = root.kind === "turn" ? turnPartsOf(recording, root.id) : undefined;
  const tokens: TimelineEntry["tokens"] = {};
  for (const { source, text } of parts ?? []) tokens[source] = (tokens[source] ?? 0) + countTokens(text);
  return parts && tokens;
});

const entryOf = perEndedSpan((recording, root: EntrySpan): Omit<TimelineEntry, "compactedBy"> => {
  const outcome = outcomeOf(recording, root);
  const status = root.endedAt === null ? "running" : (outcome.status ?? (root.error ? "failed" : "completed"));
  const shown = {
    text: clip(outcome.text) ?? "",
    reply: clip(outcome.reply),
    error: clip(outcome.error ?? root.error?.message),
  };
  return {
    ...outcome,
    ...shown,
    chat: chatOf(recording, root.id),
    id: root.id,
    kind: root.kind,
    turn: root.turn,
    status,
    durationMs: durationOf(root),
  };
});

interface TimelineQuery {
  limit: number;
  /** If this entry is older than the newest `limit`, it and its neighbours lead. */
  including?: number;
  /** Leaves out `tokens`, `compactedBy` and what a `/compact` did, and so does not wait for the tokenizer. */
  uncounted?: boolean;
}

/** The newest entries, oldest first. */
export function timeline(
  recording: Recording,
  { limit, including, uncounted }: TimelineQuery,
): { total: number; entries: TimelineEntry[] } {
  const roots = recording.spans({ kinds: ENTRY_KINDS, parentId: null }) as EntrySpan[];
  const compactions = Map.groupBy(uncounted ? [] : compactionsOf(recording), ({ rootId }) => rootId);
  const linked = roots.findIndex(({ id }) => id === including);
  const isShown = (_root: Span, index: number): boolean =>
    index >= roots.length - limit ||
    (linked >= 0 && linked < roots.length - limit && Math.abs(index - linked) <= NEIGHBOURS);
  const entries = roots.filter(isShown).map((root) => {
    const own = compactions.get(root.id) ?? [];
    const outcome = root.kind === "compaction" && own[0] && layersOf(own[0]);
    const compactedBy = own
      .flatMap(({ audits }) => audits)
      .filter(({ counts }) => counts.dropped + counts.truncated > 0)
      .map(({ backend }) => backend);
    return {
      ...entryOf(recording, root),
      ...outcome,
      tokens: uncounted ? undefined : tokensOf(recording, root),
      compactedBy,
    };
  });
  return { total: roots.length, entries };
}
