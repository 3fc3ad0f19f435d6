import { resolve } from "node:path";
import { layered } from "../../domain/settings/layers.ts";
import { DEFAULT_SETUP, type Setup } from "../../domain/settings/setup.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import type { Session } from "../../runtime/session/session.ts";
import { InputError } from "../../support/errors.ts";
import { bundledScenario, findScenario } from "../../workflows/scenario/bundled.ts";
import { playScenario, type PlayedStep } from "../../workflows/scenario/play.ts";
import type { Scenario } from "../../workflows/scenario/scenario.ts";
import { isEngineSwitch } from "../../workflows/scenario/switches.ts";
import { runReport, type RunReport } from "./run-report.ts";
import { setupFromFlags, type SetupFlags } from "./setup-flags.ts";

export interface RunOptions extends SetupFlags {
  session?: string;
  from?: string;
}

export interface RunPlan extends Pick<RunOptions, "session" | "from"> {
  scenario: Scenario;
  setup: Partial<Setup>;
}

interface RunEvents {
  signal: AbortSignal;
  /** What starting the session had to say, as about an imported history. */
  onNote(note: string): void;
  onStart(setup: Setup): void;
  onStep(step: PlayedStep): void;
}

/** Reads and checks what was asked for, before anything is started or stored. */
export async function planRun(name: string | undefined, { session, from, ...flags }: RunOptions): Promise<RunPlan> {
  if (session && from) throw new InputError("--from starts a new session, so it cannot go with --session");
  const scenario = await (name === undefined ? bundledScenario("demo") : findScenario(name));
  const chosen = await setupFromFlags(flags);
  // The demo shows two engines, unless the user has named the one to see, which then gets its own projection.
  const keepsEngine = chosen.engine !== undefined && (name ?? "demo") === "demo";
  const steps = scenario.steps.filter(({ say }) => !(keepsEngine && isEngineSwitch(say)));
  return {
    scenario: { ...scenario, steps },
    setup: keepsEngine ? chosen : layered(scenario.setup, chosen),
    session,
    from,
  };
}

export async function run(manager: SessionManager, plan: RunPlan, events: RunEvents): Promise<RunReport> {
  const { signal, onNote, onStart, onStep } = events;
  const session = await (plan.session ? resume(manager, plan.session, plan.setup) : start(manager, plan));
  const [newest] = (await session.query("timeline", { limit: 1 })).entries;
  if (!plan.session && newest?.reply) onNote(newest.reply);
  onStart({ ...session.store.setup, host: session.store.host });

  const played = await playScenario(session, plan.scenario, { signal, onStep });
  return runReport(session, played, plan.session ? (newest?.id ?? 0) : 0);
}

function start(manager: SessionManager, { scenario: { title }, setup, from }: RunPlan): Promise<Session> {
  return manager.start({ title, setup: { ...DEFAULT_SETUP, ...setup } }, from && resolve(from));
}

async function resume(manager: SessionManager, id: string, change: Partial<Setup>): Promise<Session> {
  const session = await manager.open(id);
  await session.configure(change, { strict: true });
  return session;
}
