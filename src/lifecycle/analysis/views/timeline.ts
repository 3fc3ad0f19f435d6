import { promptTokens } from "../../domain/engine/runtime-context.ts";
import type { TurnSetup } from "../../domain/settings/setup.ts";
import type { Step } from "../../domain/source.ts";
import type { TurnResult } from "../../domain/spans.ts";
import { totalsOf, type Totals } from "../../domain/totals.ts";
import { wordsIn, type TurnKind } from "../../domain/turn/origin.ts";
import type { TurnStatus } from "../../domain/turn/outcome.ts";
import type { TokenGroup } from "../../domain/views/token-groups.ts";
import { clipped, formatCount, plural } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import type { AuditSummary } from "../compactions/audits.ts";
import { compactionsOf, type Compaction } from "../compactions/compactions.ts";
import { describeLayer, type LayerOutcome } from "../compactions/layers.ts";
import type { Conversation, Entry, Turn } from "../conversation/conversation.ts";
import { durationOf } from "../conversation/steps.ts";
import { kindOf } from "../conversation/turn-kind.ts";
import { callsIn } from "../ledger/ledger.ts";
import { partsOf } from "../requests/parts.ts";
import { tokensOf } from "../requests/segments.ts";
import { chatOf, type ChatLine } from "./chat.ts";

const ENTRY_KINDS = ["turn", "compaction", "command", "import", "load-plugin", "check"] as const;
type ShownRoot = Step<(typeof ENTRY_KINDS)[number]>;
const SHOWN_CHARS = 600;
const NEIGHBOURS = 10;

/** One thing that the user did, with its outcome. */
export interface TimelineEntry {
  id: number;
  kind: ShownRoot["kind"];
  turn: number | null;
  turnKind?: TurnKind;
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
  /** It was built as far as its prompt and no further, as the last turn of a replay may be. */
  unsent?: boolean;
  replayed?: boolean;
  chat: ChatLine[];
  heartbeat?: TurnResult["heartbeat"];
  yielded?: boolean;
  /** The last request by source, counted by us. Absent when it was not captured. */
  tokens?: Partial<Record<TokenGroup, number>>;
  /** The last request as the provider counted it. */
  reported?: { input: number; cached: number };
  /** All the calls that were paid for in it. */
  spent?: Totals;
  compactedBy: AuditSummary["backend"][];
  /** What the compactions during a turn did. */
  compacted?: string;
}

type Outcome = Partial<TimelineEntry> & Pick<TimelineEntry, "text">;

const clip = (text?: string): string | undefined => text && clipped(text, SHOWN_CHARS);

function turnOutcome(entry: Turn): Outcome {
  const { root } = entry;
  const { prompt, setup } = root.input;
  const { status, reply, error, threadId, heartbeat, yielded } = root.output ?? {};
  const project = entry.last("project");
  const thread = entry.last("thread")?.output;
  const usage = entry.requests.at(-1)?.output?.usage;
  return {
    text: root.indexed ? wordsIn(prompt) : prompt,
    turnKind: kindOf(entry),
    status,
    reply,
    error,
    setup,
    heartbeat,
    yielded,
    engineId: project && (entry.last("engine")?.input.standIn ? "legacy" : project.input.engineId),
    threadId: threadId ?? thread?.threadId,
    newThread: thread?.action === "started" ? thread.reason : undefined,
    edited: entry.last("edit") !== undefined,
    unsent: (status === "interrupted" && entry.last("before_prompt_build") && !thread) || undefined,
    replayed: entry.last("model-turn")?.output?.replayed,
    reported: usage && { input: promptTokens(usage), cached: usage.cacheRead },
  };
}

function outcomeOf(entry: Entry): Outcome {
  const root = entry.root as ShownRoot;
  switch (root.kind) {
    case "turn":
      return turnOutcome(entry as Turn);
    case "compaction": {
      const { instructions = "", delegated, setup } = root.input;
      const result = root.output;
      const { trigger } = root.indexed ?? { trigger: "manual" };
      const asked =
        trigger === "manual" ? `/compact ${instructions}`.trim() : trigger ? "Automatic compaction" : "Compaction";
      const text = delegated ? "Native compaction, asked for by the engine" : asked;
      return result?.ok === false ? { text, setup, status: "failed", error: result.reason } : { text, setup };
    }
    case "check":
      return {
        text: root.input.text,
        reply: root.output?.text,
        status: root.output?.fault && "failed",
      };
    case "command":
      return { text: root.input.text, reply: root.output?.text };
    case "import": {
      const result = root.output;
      const reply = result && [`Imported ${plural(result.messageCount, "message")}.`, ...result.warnings].join("\n");
      return { text: `Import ${root.input.file}`, reply };
    }
    case "load-plugin":
      return { text: `Load the plugin ${root.input.id}` };
  }
}

/** A file that is too large to tokenize has no saving to describe. */
function sizesOf({ saving }: LayerOutcome, audit?: AuditSummary): string {
  if (saving || !(audit?.estimated ?? audit?.isProviders)) return "";
  return ` ${audit.estimated ? "About " : ""}${formatCount(audit.tokensBefore)} → ${formatCount(audit.tokensAfter)} tokens.`;
}

/** What each layer did in a compaction, with those that failed set apart. */
function layersOf({ layers, audits, ok, reason }: Compaction): Pick<TimelineEntry, "reply" | "error"> {
  const told = (succeeded: boolean): string | undefined =>
    clip(
      layers
        .filter((layer) => layer.ok === succeeded)
        .map(
          (layer) =>
            describeLayer(layer) +
            sizesOf(
              layer,
              audits.find(({ spanId }) => spanId === layer.spanId),
            ),
        )
        .join(" "),
    ) || undefined;
  return { reply: told(true), error: told(false) ?? (ok ? undefined : clip(reason)) };
}

const tokensByGroup = derived((entry: Entry): TimelineEntry["tokens"] => {
  const parts = entry.is("turn") ? partsOf(entry) : undefined;
  const tokens: TimelineEntry["tokens"] = {};
  for (const part of parts ?? []) tokens[part.source] = (tokens[part.source] ?? 0) + tokensOf(part);
  return parts && tokens;
});

const describeEntry = derived((entry: Entry): Omit<TimelineEntry, "compactedBy"> => {
  const [root, outcome] = [entry.root as ShownRoot, outcomeOf(entry)];
  const status = root.endedAt === null ? "running" : (outcome.status ?? (root.error ? "failed" : "completed"));
  const shown = {
    text: clip(outcome.text) ?? "",
    reply: clip(outcome.reply),
    error: clip(outcome.error ?? root.error?.message),
  };
  return {
    ...outcome,
    ...shown,
    chat: chatOf(entry),
    spent: callsIn(entry).length > 0 ? totalsOf(callsIn(entry)) : undefined,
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
  /** Whether to take each request apart for `tokens`. */
  bySource?: boolean;
}

/** The newest entries, oldest first. Those that a higher `limit` would add belong before the entry at `gapAt`. */
export function timeline(
  conversation: Conversation,
  { limit, including, uncounted, bySource = true }: TimelineQuery,
): { total: number; entries: TimelineEntry[]; gapAt: number } {
  const roots = conversation.entries.filter((entry) => ENTRY_KINDS.some((kind) => entry.is(kind)));
  const compactions = Map.groupBy(uncounted ? [] : compactionsOf(conversation), ({ rootId }) => rootId);
  const linked = roots.findIndex(({ id }) => id === including);
  const isShown = (_entry: Entry, index: number): boolean =>
    index >= roots.length - limit ||
    (linked >= 0 && linked < roots.length - limit && Math.abs(index - linked) <= NEIGHBOURS);
  const entries = roots.filter(isShown).map((entry) => {
    const own = compactions.get(entry.id) ?? [];
    const outcome = entry.is("compaction") && own[0] && layersOf(own[0]);
    const during = entry.is("turn") ? own : [];
    const compactedBy = own
      .flatMap(({ audits }) => audits)
      .filter(({ counts }) => counts.dropped + counts.truncated > 0)
      .map(({ backend }) => backend);
    return {
      ...describeEntry(entry),
      ...outcome,
      tokens: uncounted || !bySource ? undefined : tokensByGroup(entry),
      compactedBy,
      compacted: clip(during.flatMap((each) => layersOf(each).reply ?? []).join(" ")) || undefined,
    };
  });
  const isJoined = linked < 0 || linked + NEIGHBOURS + 1 >= roots.length - limit;
  return { total: roots.length, entries, gapAt: isJoined ? 0 : entries.length - limit };
}
