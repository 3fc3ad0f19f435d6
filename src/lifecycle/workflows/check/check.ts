import { basename } from "node:path";
import { reported, type ReportedFinding } from "../../analysis/findings/reported.ts";
import { commitsTurns } from "../../domain/engine/capabilities.ts";
import type { HostId } from "../../domain/settings/choices.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import { InputError } from "../../support/errors.ts";
import { mask } from "../../support/secrets.ts";
import { findingsIn } from "../scenario/expectations.ts";
import { CASES, type Case } from "./cases.ts";
import { Driver } from "./driver.ts";

export interface CaseResult extends Pick<Case, "id" | "title"> {
  status: "passed" | "failed" | "skipped";
  host: HostId;
  /** Why it was skipped. */
  reason?: string;
  durationMs: number;
  /** Each error that is the engine's fault, and each step that did not end as it should. */
  failures: string[];
  findings: ReportedFinding[];
  /** Present when its session was kept. */
  sessionId?: string;
}

export interface CheckOptions {
  signal: AbortSignal;
  /** The ids of the cases to run; by default, all. */
  only?: string[];
  /** Keeps the sessions of the cases that pass, too. */
  keep?: boolean;
}

export const failsCheck = ({ severity, blame }: ReportedFinding): boolean => severity === "error" && blame === "engine";

/** Puts an engine through the conformance cases, each in a session of its own. It ends early if `signal` is aborted. */
export async function* check(host: SessionManager, setup: Setup, options: CheckOptions): AsyncGenerator<CaseResult> {
  const ids = CASES.map(({ id }) => id);
  const { only = ids, signal } = options;
  const unknown = only.find((id) => !ids.includes(id));
  if (unknown !== undefined) throw new InputError(`There is no case "${unknown}". Choose from ${ids.join(", ")}.`);
  for (const each of CASES.filter(({ id }) => only.includes(id))) {
    const result = signal.aborted ? undefined : await runCase(host, setup, each, options);
    if (result) yield result;
  }
}

async function runCase(
  host: SessionManager,
  setup: Setup,
  theCase: Case,
  { signal, keep }: CheckOptions,
): Promise<CaseResult | undefined> {
  const { id, title } = theCase;
  const startedAt = performance.now();
  const initial = { title: `Check of ${basename(setup.engine)}: ${title}`, setup: { ...setup, ...theCase.setup } };
  const driver = new Driver(host, await host.start(initial), signal);
  const sessionId = driver.session.id;
  const stop = (): void => driver.session.stop();
  signal.addEventListener("abort", stop);
  let kept = false;
  try {
    requireEngine(driver);
    if (theCase.history) await driver.startFrom(theCase.history());
    const inapplicable = (await theCase.play(driver)) ?? undefined;

    const findings = await findingsIn(driver.session);
    const errors = findings
      .filter(failsCheck)
      .map(({ rule, message, place }) => ({ message: `${rule}: ${message}`, place }));
    // What an engine does after Turnscope has let it down says nothing about the engine.
    const gap = findings.find(({ blame }) => blame === "turnscope");
    const reason = gap?.message ?? inapplicable;
    const faults = gap ? [] : [...errors, ...driver.failures];
    const failures = faults.map(({ message }) => mask(message));
    const { runner } = driver.session;
    await runner.root("check", { text: `Check: ${title}` }, async () => ({
      text: failures.join("\n\n") || (gap?.message ?? "Passed."),
      fault: faults[0]?.place,
    }));

    kept = keep === true || failures.length > 0;
    return {
      id,
      title,
      status: failures.length > 0 ? "failed" : reason ? "skipped" : "passed",
      host: driver.session.store.host,
      reason,
      durationMs: Math.round(performance.now() - startedAt),
      failures,
      findings: findings.map(reported),
      sessionId: kept ? sessionId : undefined,
    };
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  } finally {
    signal.removeEventListener("abort", stop);
    await (kept ? host.closeSession(sessionId) : host.delete(sessionId));
  }
}

/** A session runs `legacy` beside a plugin that has only hooks, or that the host bypasses, and every case would pass on that. */
function requireEngine({ session: { runner, store } }: Driver): void {
  if (runner.plugins.engine.info.id === "legacy" && store.setup.engine !== "legacy")
    throw new InputError(`${store.setup.engine} registers no context engine, so there is nothing to check`);
  if (store.policy.requiresCommits && !commitsTurns(runner.plugins.engine))
    throw new InputError(
      `${store.setup.engine} lacks the durable markers, so OpenClaw would run legacy in its place. Check it with --host spec.`,
    );
}
