import { DURABLE_TRANSCRIPT } from "../../domain/engine/capabilities.ts";
import type { TurnSetup } from "../../domain/settings/setup.ts";
import type { SpanOutput, StandIn } from "../../domain/spans.ts";
import { fieldsOf } from "../../support/values.ts";
import type { RecordedStep } from "../index/file-index.ts";
import { RECORDER_ID } from "./records.ts";
import type { Call, Run } from "./spool.ts";

/** A call that has been silent for this long is taken to have ended with its gateway. */
export const SILENCE_MS = 10 * 60_000;
/** The rules take this name for a call that was stopped, and blame nobody. */
const UNFINISHED = { name: "AbortError", message: "Its end was not recorded. The gateway may have stopped." };

const engineOf = (call: Call | undefined): SpanOutput<"engine"> | undefined => call?.output() as SpanOutput<"engine">;

export const isDisposed = ({ calls }: Run): boolean => calls.some(({ kind }) => kind === "dispose");

/** Why `legacy` was called although the engine `chosen` had been made. */
function standInFor(chosen: Call, { calls }: Run): StandIn {
  const { info, methods = [] } = engineOf(chosen) ?? {};
  const isMarked =
    methods.includes("commitTurn") &&
    Object.entries(DURABLE_TRANSCRIPT).every(([name, value]) => fieldsOf(info?.transcriptSemantics)[name] === value);
  const isUncommitted = calls.some(({ kind, error }) => kind === "commitTurn" && error);
  const cause = isUncommitted ? "uncommitted" : info && !isMarked ? "unmarked" : "set-aside";
  return { engineId: String(chosen.input().id), cause };
}

/** A run's calls as the steps that Turnscope would have recorded of them. */
export function stepsOfRun(run: Run, now: number): RecordedStep[] {
  const [chosen] = run.calls.filter(({ kind }) => kind === "engine");
  const isWhole =
    isDisposed(run) &&
    run.calls.every(
      ({ number, kind, endedAt }, at) =>
        number === at + 1 && (endedAt !== null || kind === "maintain" || kind === "dispose"),
    );
  const known = isWhole ? undefined : { isIncomplete: true as const };
  let hasAssembled = false;
  return run.calls.map((call): RecordedStep => {
    const isGivenUp = call.endedAt === null && now - run.endedAt > SILENCE_MS;
    const { kind, startedAt, endedAt, error, input, output } = call;
    const step = {
      kind,
      startedAt,
      endedAt,
      error,
      input,
      output,
      ...(isGivenUp && { endedAt: call.startedAt, error: UNFINISHED }),
    };
    // Before each call of the model, the built-in runtime hands an engine its own assembly again.
    if (call.kind === "assemble" && hasAssembled) return { ...step, kind: "reassemble" };
    if (call.kind === "assemble" || call.kind === "compact") hasAssembled = call.kind === "assemble";
    if (call.kind === "hook") return { ...step, input: () => ({ plugin: RECORDER_ID, ...call.input() }) };
    if (call.kind !== "engine") return step;
    if (call.error || call.endedAt === null)
      return { ...step, kind: "load-plugin", input: () => ({ entry: "", ...call.input() }) };
    return { ...step, known, input: () => (chosen && call !== chosen ? { standIn: standInFor(chosen, run) } : {}) };
  });
}

const setups = new WeakMap<Call, Partial<TurnSetup>>();

/** How a run was set up, as far as its calls say. */
export function setupOfRun({ calls }: Run): Partial<TurnSetup> {
  const call = calls.find(({ kind }) => kind === "assemble" || kind === "compact");
  const engine = engineOf(calls.findLast(({ kind }) => kind === "engine"))?.info.id;
  if (call && !setups.has(call)) {
    const { model, runtimeSettings } = call.input();
    // The built-in runtime gives `assemble` only what is left after its reserve, and other calls the whole budget.
    const { tokenBudget = call.input().tokenBudget } = fieldsOf(
      calls.find(({ kind }) => kind === "bootstrap")?.input().context,
    );
    const { harnessId } = fieldsOf(fieldsOf(runtimeSettings).runtime);
    setups.set(call, {
      ...(typeof tokenBudget === "number" && { tokenBudget }),
      ...(typeof model === "string" && { model }),
      ...((harnessId === "codex" || harnessId === "openclaw") && { runtime: harnessId }),
    });
  }
  return { ...(call && setups.get(call)), ...(engine && { engine, host: "openclaw", compaction: "engine-first" }) };
}
