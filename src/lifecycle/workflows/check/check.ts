import { basename } from "node:path";
import { reported, type ReportedFinding } from "../../analysis/findings/reported.ts";
import type { Footprint } from "../../analysis/views/footprint.ts";
import type { PluginLog } from "../../analysis/views/plugin-log.ts";
import { commitsTurns } from "../../domain/engine/capabilities.ts";
import type { HostId } from "../../domain/settings/choices.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { Severity } from "../../domain/views/blame.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import type { Session } from "../../runtime/session/session.ts";
import { InputError } from "../../support/errors.ts";
import type { Baseline } from "./baseline.ts";
import { CASES, type Case } from "./cases.ts";
import { reproduce, type Reproduction } from "./reproduction.ts";
import { playTrial, STEP_FAILED, type Fault, type Outcome } from "./trial.ts";

export interface CaseFault extends Pick<Fault, "rule" | "severity" | "message">, Partial<Reproduction> {
  /** The baseline has it, so it fails nothing. */
  known?: true;
}

export interface CaseResult extends Pick<Case, "id" | "title">, PluginLog {
  /** `known` when it failed only as the baseline says. */
  status: "passed" | "failed" | "skipped" | "known";
  host: HostId;
  /** Why it was skipped. */
  reason?: string;
  durationMs: number;
  faults: CaseFault[];
  /** Each fault that is not known, as a sentence. */
  failures: string[];
  findings: ReportedFinding[];
  cost: Footprint;
  /** Present when its session was kept. */
  sessionId?: string;
}

export interface CheckOptions {
  signal: AbortSignal;
  /** The ids of the cases to run; by default, all. */
  only?: string[];
  /** Keeps the sessions of the cases that pass, too. */
  keep?: boolean;
  /** The mildest of the engine's findings that fails a case; by default, an error. */
  failOn?: Severity;
  baseline?: Pick<Baseline, "excuses">;
  /** Gives every line of the plugins' logs. */
  verbose?: boolean;
}

interface Run extends CheckOptions {
  manager: SessionManager;
  failOn: Severity;
  /** By a fault's identity. One that shows in many cases is made smaller once. */
  reproductions: Map<string, Reproduction>;
}

/** Puts an engine through the conformance cases, each in a session of its own. It ends early if `signal` is aborted. */
export async function* check(manager: SessionManager, setup: Setup, options: CheckOptions): AsyncGenerator<CaseResult> {
  const ids = CASES.map(({ id }) => id);
  const { only = ids, signal, failOn = "error" } = options;
  const unknown = only.find((id) => !ids.includes(id));
  if (unknown !== undefined) throw new InputError(`There is no case "${unknown}". Choose from ${ids.join(", ")}.`);
  const run: Run = { ...options, manager, failOn, reproductions: new Map() };
  for (const each of CASES.filter(({ id }) => only.includes(id))) {
    const result = signal.aborted ? undefined : await runCase(setup, each, run);
    if (result) yield result;
  }
}

const sentenceOf = ({ rule, message }: CaseFault): string => (rule === STEP_FAILED ? message : `${rule}: ${message}`);

async function runCase(setup: Setup, theCase: Case, run: Run): Promise<CaseResult | undefined> {
  const { id, title, steps } = theCase;
  const { manager, signal, keep, baseline, verbose, reproductions } = run;
  const startedAt = performance.now();
  const session = await manager.start({
    title: `Check of ${basename(setup.engine)}: ${title}`,
    setup: { ...setup, ...theCase.setup },
  });
  let kept = false;
  try {
    requireEngine(session);
    const inapplicable = theCase.skips?.(session.runner.plugins.engine);
    const trial = { history: theCase.history?.() ?? [], steps: inapplicable ? [] : steps };
    const outcome = await playTrial(session, trial, run);
    const durationMs = Math.round(performance.now() - startedAt);
    const log = await session.query("pluginLog", { all: verbose === true });
    await noteOutcome(session, title, outcome);

    const faults: CaseFault[] = [];
    for (const fault of inapplicable ? [] : outcome.faults) {
      const { rule, severity, message, identity } = fault;
      const known = baseline?.excuses({ case: id, rule, severity }) || undefined;
      if (!known && !reproductions.has(identity))
        reproductions.set(identity, await reproduce(manager, { session, trial, fault }, run));
      faults.push({ rule, severity, message, ...(known ? { known } : reproductions.get(identity)) });
    }
    const failures = faults.filter(({ known }) => !known).map(sentenceOf);
    const reason = outcome.gap?.message ?? inapplicable;
    kept = keep === true || failures.length > 0;
    return {
      id,
      title,
      status: failures.length > 0 ? "failed" : faults.length > 0 ? "known" : reason ? "skipped" : "passed",
      host: session.store.host,
      reason,
      durationMs,
      faults,
      failures,
      findings: outcome.findings.map(reported),
      cost: await session.query("footprint", undefined),
      ...log,
      sessionId: kept ? session.id : undefined,
    };
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  } finally {
    await (kept ? manager.closeSession(session.id) : manager.delete(session.id));
  }
}

/** Ends the recording with the verdict, from which the window opens at the fault. */
async function noteOutcome({ runner }: Session, title: string, { faults, gap }: Outcome): Promise<void> {
  await runner.root("check", { text: `Check: ${title}` }, async () => ({
    text: faults.map(sentenceOf).join("\n\n") || (gap?.message ?? "Passed."),
    fault: faults[0]?.place,
  }));
}

/** A session runs `legacy` beside a plugin that has only hooks, or that the host bypasses, and every case would pass on that. */
function requireEngine({ runner, store }: Session): void {
  if (runner.plugins.engine.info.id === "legacy" && store.setup.engine !== "legacy")
    throw new InputError(`${store.setup.engine} registers no context engine, so there is nothing to check`);
  if (store.policy.requiresCommits && !commitsTurns(runner.plugins.engine))
    throw new InputError(
      `${store.setup.engine} lacks the durable markers, so OpenClaw would run legacy in its place. Check it with --host spec.`,
    );
}
