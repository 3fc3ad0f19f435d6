import { ENGINE_METHODS } from "../../../domain/engine/methods.ts";
import type { Recording } from "../../../domain/source.ts";
import type { Span } from "../../../domain/spans.ts";
import { HOST_TOOL_NAMES } from "../../../domain/turn/tool-names.ts";
import { formatCount, formatDuration, head, plural } from "../../../support/basics.ts";
import { perEndedSpan } from "../../conversation/derived.ts";
import { bodyOf, durationOf, historyOf, turnRequestsOf } from "../../conversation/entry.ts";
import { canReach } from "../../requests/offered-tools.ts";
import { atRequest, atStep, type SessionRule } from "../evidence.ts";
import type { Hit } from "../finding.ts";

// What goes wrong in the calls to an engine, whatever they return.

const SLOW_MS = 2000;
const STALL_MS = 1000;
const MIN_BOOTSTRAP_SHARE = 0.5;
const MIN_MISSED_MESSAGES = 10;
const MAX_ERROR_CHARS = 300;
const HANDOVERS = ["commitTurn", "afterTurn", "ingestBatch", "ingest"] as const;
/** The user stopped it, or Turnscope itself did. */
const CANCELLED = /^(?:The model call was interrupted|The plugin was stopped|Turnscope stopped before this ended)$/;

/** Plugins bend the contract's result types, so any field may be missing or of another type. */
function fieldOf(payload: unknown, name: string): unknown {
  return (Object(payload) as Record<string, unknown>)[name];
}

export const failedCalls = (recording: Recording): Span[] =>
  recording
    .spans({ kinds: [...ENGINE_METHODS, "load-plugin", "hook"], failed: true })
    .filter(({ error }) => error?.name !== "AbortError" && !CANCELLED.test(error?.message ?? ""));

const engineError: SessionRule = ({ recording }) =>
  failedCalls(recording).map((span): Hit => {
    const { message = "", name, source } = span.error ?? {};
    const call = span.kind === "hook" ? `The ${String(fieldOf(recording.input(span), "name"))} hook` : span.kind;
    const cause = head(message, MAX_ERROR_CHARS).replace(/\s+/g, " ").replace(/\.$/, "");
    const common = { severity: "error", subject: `${call} ${cause.replace(/\d+/g, "")}`, place: atStep(span) } as const;
    if (name === "InvalidResultError")
      return {
        ...common,
        rule: "invalid-shape",
        blame: "engine",
        message: `${cause}.`,
        fix: "Return what the ContextEngine contract asks for.",
      };

    const modelFailed =
      recording.spans({ kinds: ["llm"], rootId: span.rootId, parentId: span.id, failed: true }).length > 0;
    const badSetup = span.kind === "load-plugin" && name === "InputError";
    return {
      ...common,
      rule: "engine-error",
      blame: modelFailed ? "codex" : badSetup ? "input" : "engine",
      message: `${call} failed: ${cause}${source ? ` (${source.file}:${source.line})` : ""}.`,
      fix: modelFailed
        ? "The model call inside it failed. Check the model, and let the engine go on without an answer."
        : "Open the step for its input and its stack. The turn goes on without a call that fails.",
    };
  });

const uncommitted = perEndedSpan((recording, root: Span<"turn">): Hit[] => {
  const { status, yielded } = recording.output(root) ?? {};
  if (status !== "completed" || yielded || !recording.last("engine", root.id)) return [];
  const calls = recording.spans({ kinds: HANDOVERS, rootId: root.id });
  const last = calls.at(-1);
  const hit = (blame: Hit["blame"], cause: string, fix: string): Hit[] => [
    {
      rule: "turn-not-committed",
      severity: "error",
      blame,
      message: `The turn completed, but ${cause}.`,
      fix,
      place: atStep(last ?? root),
    },
  ];
  if (!last)
    return hit(
      "input",
      "no commitTurn, afterTurn or ingest followed it",
      "Check that the transcript ends in the turn's last reply.",
    );
  if (calls.every(({ error }) => error))
    return hit(
      "engine",
      `${last.kind} failed, so the engine never stored it`,
      `Mend ${last.kind}: the host does not offer a turn twice.`,
    );
  if (last.kind !== "commitTurn") return [];
  if (fieldOf(recording.output(last), "status") === "duplicate")
    return hit(
      "engine",
      "commitTurn called it a duplicate the first time that it saw it",
      "Tell turns apart by advancementKey alone.",
    );
  const messages = fieldOf(recording.input(last), "messages");
  const role = String(fieldOf(Array.isArray(messages) && messages.at(-1), "role"));
  if (["user", "assistant", "toolResult"].includes(role)) return [];
  return hit(
    "input",
    `its terminal anchor is a ${role} entry and not a message`,
    "Write bookkeeping entries before the last reply, or after the commit.",
  );
});

const turnNotCommitted: SessionRule = ({ recording, turns }) =>
  recording.index ? [] : turns.flatMap((root) => uncommitted(recording, root));

/** Only `turnscope check` commits a turn twice. */
const commitNotIdempotent: SessionRule = ({ recording }) =>
  recording
    .spans({ kinds: ["check"] })
    .flatMap(({ id }) => recording.spans({ kinds: ["commitTurn"], rootId: id }))
    .filter((span) => span.endedAt !== null && !span.error && fieldOf(recording.output(span), "status") !== "duplicate")
    .map((span) => ({
      rule: "commit-not-idempotent",
      severity: "warning",
      blame: "engine",
      message: `Given the same advancementKey twice, commitTurn answered ${JSON.stringify(fieldOf(recording.output(span), "status"))} and not "duplicate".`,
      fix: "Remember each advancementKey together with its turn. OpenClaw repeats a commit when it cannot be sure that it arrived.",
      place: atStep(span),
    }));

/** Which engine a turn or compaction ran, on which transcript. */
const pairingOf = perEndedSpan((recording, root: Span): string => {
  const read = recording.last("read-mirror", root.id);
  return `${recording.output(recording.last("engine", root.id))?.info.id} ${read && recording.input(read).sessionFile}`;
});

/** Only an engine's first look at a transcript counts. After that, it has been given each turn as it ended. */
const partialBootstrap: SessionRule = ({ recording }) => {
  if (recording.spans({ kinds: ["bootstrap"] }).length === 0) return [];
  const roots = recording.spans({ kinds: ["turn", "compaction"], parentId: null });
  const firsts = new Map(roots.toReversed().map((root) => [pairingOf(recording, root), root]));
  return [...firsts.values()].flatMap((root): Hit[] => {
    const span = recording.last("bootstrap", root.id);
    const imported = fieldOf(recording.output(span), "importedMessages");
    if (!span || typeof imported !== "number") return [];
    const { length } = historyOf(recording, root.id);
    if (imported >= length * MIN_BOOTSTRAP_SHARE || length - imported < MIN_MISSED_MESSAGES) return [];
    return [
      {
        rule: "partial-bootstrap",
        severity: "warning",
        blame: "engine",
        message: `The first bootstrap imported ${formatCount(imported)} of the transcript's ${plural(length, "message")}.`,
        fix: "Raise the engine's import limit. What it never imports is lost at its first compaction, with no summary.",
        place: atStep(span),
      },
    ];
  });
};

const slowness = perEndedSpan((recording, span: Span): Hit[] => {
  const children = recording.spans({ rootId: span.rootId, parentId: span.id });
  // Waiting for the model, or for a restart, is not the engine's own time.
  let [waitedMs, waitedUntil] = [0, span.startedAt];
  for (const { startedAt, endedAt } of children) {
    const until = Math.max(waitedUntil, Math.min(endedAt ?? Infinity, span.endedAt ?? 0));
    waitedMs += Math.max(0, until - Math.max(startedAt, waitedUntil));
    waitedUntil = until;
  }
  const ownMs = (durationOf(span) ?? 0) - waitedMs;
  const logs = children.filter((child): child is Span<"log"> => child.kind === "log");
  const stallMs = logs.map((log) => recording.input(log).fields?.stallMs).find((ms) => typeof ms === "number") ?? 0;
  if (stallMs < STALL_MS && (span.background || ownMs < SLOW_MS)) return [];
  const stall = stallMs > 0 ? `, and blocked the event loop for ${formatDuration(stallMs)}` : "";
  return [
    {
      rule: "slow-step",
      severity: "warning",
      blame: "engine",
      subject: span.kind,
      weight: ownMs,
      message: `${span.kind} took ${formatDuration(ownMs)} of its own${stall}.`,
      fix: "Move long work to background maintenance, in small steps: a reply waits for this call, and in OpenClaw every session shares the loop.",
      place: atStep(span),
    },
  ];
});

const slowStep: SessionRule = ({ recording }) =>
  recording
    .spans({ kinds: ENGINE_METHODS })
    .filter((span) => (durationOf(span) ?? 0) >= STALL_MS && !span.error)
    .flatMap((span) => slowness(recording, span));

const toolsMissing = perEndedSpan((recording, root: Span<"turn">, _key, loads: Span<"load-plugin">[]): Hit[] => {
  const [listing, build] = [recording.last("tools", root.id), recording.last("before_prompt_build", root.id)];
  const [registered, offered] = [recording.output(listing), recording.output(build)?.tools];
  if (!listing || !build || !registered || !offered) return [];
  const namesOf = (tools: { name: string }[]): Set<string> => new Set(tools.map(({ name }) => name));
  const engineId = recording.output(recording.last("engine", root.id))?.info.id ?? "";
  const load = loads.findLast(
    (span) =>
      span.id < listing.id &&
      (recording.input(span).id === engineId || recording.output(span)?.engineIds.includes(engineId)),
  );
  const declared = new Set(load && recording.input(load).declaredTools);
  const unregistered = [...declared.difference(namesOf(registered))];
  const withheld = [...declared.intersection(namesOf(registered)).difference(namesOf(offered))];
  const names = unregistered.length > 0 ? unregistered : withheld;
  if (names.length === 0) return [];
  return [
    {
      rule: "tools-not-offered",
      severity: "warning",
      blame: "engine",
      subject: names.join(),
      message: `Of ${plural(declared.size, "tool")} in the manifest, the thread was not given ${names.join(", ")}, which ${
        unregistered.length > 0 ? "the plugin did not register" : "a hook's toolsAllow left out"
      }.`,
      fix: "Register every tool that contracts.tools names, have its factory return it for this session, and list it in toolsAllow.",
      place: atStep(unregistered.length > 0 ? listing : build),
    },
  ];
});

const toolsNotSent = perEndedSpan((recording, root: Span<"turn">): Hit[] => {
  const [request] = turnRequestsOf(recording, root.id);
  const body = request && bodyOf(recording, request);
  if (!body) return [];
  const offered = recording.output(recording.last("before_prompt_build", root.id))?.tools ?? [];
  const names = offered.map(({ name }) => name).filter((name) => !HOST_TOOL_NAMES.has(name) && !canReach(body, name));
  if (names.length === 0) return [];
  return [
    {
      rule: "tools-not-offered",
      severity: "warning",
      blame: "codex",
      subject: names.join(),
      message: `The thread was given ${names.join(", ")}, but the request neither lists ${names.length > 1 ? "them" : "it"} nor has a way to search for tools.`,
      fix: "Codex hides a namespace of tools from a model that is not in its catalog. Start a new thread with /new.",
      place: atRequest(request),
    },
  ];
});

const toolsNotOffered: SessionRule = ({ recording, turns }) => {
  const loads = recording.spans({ kinds: ["load-plugin"] });
  return loads.length === 0
    ? []
    : turns.flatMap((root) => [...toolsMissing(recording, root, "", loads), ...toolsNotSent(recording, root)]);
};

export const CALL_RULES = [
  engineError,
  turnNotCommitted,
  commitNotIdempotent,
  partialBootstrap,
  slowStep,
  toolsNotOffered,
];
