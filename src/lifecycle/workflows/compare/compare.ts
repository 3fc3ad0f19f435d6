import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, isAbsolute } from "node:path";
import type { TimelineEntry } from "../../analysis/views/timeline.ts";
import { costOf, describePricing, UNPRICED, type Pricing } from "../../domain/pricing.ts";
import { isOffline, type HostId } from "../../domain/settings/choices.ts";
import { modelLabel } from "../../domain/settings/model-label.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { worthOf } from "../../domain/totals.ts";
import { parseCommand } from "../../domain/turn/commands.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import type { Session } from "../../runtime/session/session.ts";
import { InputError } from "../../support/errors.ts";
import { masked } from "../../support/secrets.ts";
import type { RealFigures } from "../evaluate/report.ts";
import { diffTurn } from "../replay/replay.ts";
import { playScenario } from "../scenario/play.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { isEngineSwitch, isSwitch } from "../scenario/switches.ts";
import { MAX_COMPARED } from "./defaults.ts";

const REPORT_VERSION = 1;
const COMPARED = ["engine", "host", "projection", "compaction", "runtime", "model", "modelSource"] as const;

export interface Contender {
  setup: Setup;
  /** By default, the settings that set it apart. */
  label?: string;
}

export interface ComparedTurn {
  turn: number;
  status: TimelineEntry["status"];
  /** The turn's last request, as the provider counted it. */
  requestTokens: number | null;
  cachedTokens: number | null;
  newThread: string | null;
  /** The layers that compacted since the turn before. */
  compactedBy: TimelineEntry["compactedBy"];
}

export interface ComparedRun extends RealFigures {
  label: string;
  setup: Pick<Setup, (typeof COMPARED)[number]> & { host: HostId };
  turns: ComparedTurn[];
  /** Of every model call, those of the engine and of compactions included, in the unit of `pricing`. */
  cost: number;
  pricing: Pricing;
}

export interface Comparison {
  version: number;
  scenario: string;
  cancelled: boolean;
  /** What a reader has to know to read the figures fairly. */
  notes: string[];
  runs: ComparedRun[];
  /** The set-ups whose plugin did not load. */
  unstarted: { label: string; reason: string }[];
}

export interface CompareOptions {
  signal?: AbortSignal;
  onProgress?(progress: { label: string; done: number; total: number }): void;
}

/** Runs a scenario once for each set-up, each in a session of its own. One at a time, so that times are comparable. */
export async function compare(
  manager: SessionManager,
  scenario: Scenario,
  contenders: Contender[],
  options: CompareOptions = {},
): Promise<Comparison> {
  if (contenders.length < 2 || contenders.length > MAX_COMPARED)
    throw new InputError(`A comparison takes 2 to ${MAX_COMPARED} set-ups, and was given ${contenders.length}`);
  if (scenario.steps.some(({ say }) => isEngineSwitch(say))) {
    throw new InputError("This scenario switches engines with /engine, which would undo the set-ups being compared");
  }
  const { signal, onProgress } = options;
  const steps = scenario.steps.filter(({ say }) => !isSwitch(say));
  const labels = labelsOf(contenders);
  const started: { label: string; session: Session }[] = [];
  const unstarted: Comparison["unstarted"] = [];
  const runs: ComparedRun[] = [];
  const group = { id: randomUUID(), title: scenario.title };
  let begun = 0;
  try {
    // A mistake in a set-up is refused before any time is spent on the others. A plugin that fails costs only its own.
    for (const [index, { setup }] of contenders.entries()) {
      const label = labels[index] ?? "";
      try {
        started.push({ label, session: await manager.start({ setup, group, title: `${label} · ${scenario.title}` }) });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        if (!isAbsolute(setup.engine) || !existsSync(setup.engine)) throw new InputError(`${label}: ${error.message}`);
        unstarted.push({ label, reason: error.message });
      }
    }
    const total = steps.length * started.length;
    for (const [index, { label, session }] of started.entries()) {
      if (signal?.aborted) break;
      begun += 1;
      const report = (done: number): void => onProgress?.({ label, done: index * steps.length + done, total });
      report(0);
      const played = await playScenario(
        session,
        { ...scenario, steps },
        { signal, onStep: (_step, at) => report(at + 1) },
      );
      const failures = played.flatMap(({ step, failures: all }) =>
        all.map((failure) => `Step ${scenario.steps.indexOf(step) + 1}: ${failure}`),
      );
      runs.push(await measure(manager, session, { label, failures, base: runs[0]?.sessionId }));
    }
  } finally {
    await Promise.all(
      started.map(({ session: { id } }, index) => (index < begun ? manager.closeSession(id) : manager.delete(id))),
    );
  }
  return masked({
    version: REPORT_VERSION,
    scenario: scenario.title,
    cancelled: signal?.aborted ?? false,
    notes: [...notesOn(runs), ...notesOnSwitches(scenario)],
    unstarted,
    runs,
  });
}

function labelsOf(contenders: Contender[]): string[] {
  const differing = COMPARED.filter(
    (key) => key === "engine" || new Set(contenders.map(({ setup }) => setup[key])).size > 1,
  );
  const labels = contenders.map(({ label, setup }) => label ?? differing.map((key) => basename(setup[key])).join(", "));
  return labels.map((label, index) =>
    labels.indexOf(label) === labels.lastIndexOf(label) ? label : `${label} (${index + 1})`,
  );
}

async function measure(
  manager: SessionManager,
  session: Session,
  run: { label: string; failures: string[]; base?: string },
): Promise<ComparedRun> {
  const { label, failures, base } = run;
  const { engine, projection, compaction, runtime, model, modelSource } = session.store.setup;
  const { entries } = await session.query("timeline", { limit: Number.MAX_SAFE_INTEGER });
  const trails = await session.query("pins", { pins: session.store.state.pins });

  const turns: ComparedTurn[] = [];
  let compactedBy: ComparedTurn["compactedBy"] = [];
  for (const { turn, status, reported, newThread = null, compactedBy: layers } of entries) {
    compactedBy.push(...layers);
    if (turn === null) continue;
    turns.push({
      turn,
      status,
      requestTokens: reported?.input ?? null,
      cachedTokens: reported?.cached ?? null,
      newThread,
      compactedBy,
    });
    compactedBy = [];
  }
  const layers = entries.flatMap((entry) => entry.compactedBy);
  const engineCompactions = layers.filter((layer) => layer === "engine").length;
  const costs = await session.query("costs", undefined);
  const { totals: paid, rates } = await session.query("bill", undefined);
  const pricing = (paid.unpriced === paid.uncounted && rates) || UNPRICED;
  // What a closing /compact drops is the set-up's doing. What a closing /new drops is the user's.
  const endsAfresh = entries
    .slice(entries.findLastIndex(({ turn }) => turn !== null) + 1)
    .some(({ text }) => ["new", "reset"].includes(parseCommand(text)?.name ?? ""));
  const diffs: ComparedRun["diffs"] = [];
  if (base) {
    const sides = { base, session: session.id, of: "request" } as const;
    for (const { turn } of turns) diffs.push((await diffTurn(manager, { ...sides, turn })) ?? null);
  }

  return {
    label,
    sessionId: session.id,
    setup: { engine, host: session.store.host, projection, compaction, runtime, model, modelSource },
    modelLabel: modelLabel(session.store.setup),
    turns,
    totals: { ...costs, engineCompactions, nativeCompactions: layers.length - engineCompactions },
    cost: pricing.unit === "usd" ? worthOf(paid) : costOf(costs.spent, pricing),
    pricing,
    pins: trails.map(({ text, turns: trail }) => {
      const lastSent =
        trail.findLast(({ upcoming, state }) => !(upcoming && endsAfresh) && state !== "not-sent") ?? trail[0];
      const { state = "unknown", keptBy = [], goneSince, inferredFrom, isMasked, doubt, file } = lastSent ?? {};
      return { text, state, keptBy, goneSince, inferredFrom, isMasked, doubt, file };
    }),
    failures,
    diffs,
  };
}

function notesOnSwitches({ steps }: Scenario): string[] {
  return steps.flatMap(({ say }, index) =>
    isSwitch(say) ? [`Step ${index + 1}, ${say}, was left out, so that each set-up holds for its whole run.`] : [],
  );
}

function notesOn(runs: ComparedRun[]): string[] {
  const offline = runs.some(({ setup }) => isOffline(setup.modelSource));
  const projected = runs.filter(({ setup }) => setup.engine !== "legacy" && setup.runtime !== "openclaw");
  return [
    ...(offline
      ? ["The offline model summarizes by picking sentences. This shows the mechanics, not a real model's summaries."]
      : []),
    ...projected.map(({ label, setup }) =>
      setup.projection === "structured"
        ? `${label} is projected as structured, which OpenClaw lacks, so its figures cannot be had there.`
        : `${label} is projected as in OpenClaw, so Codex's thread may still hold what its engine dropped.`,
    ),
    ...new Set(runs.map(({ pricing }) => describePricing(pricing))),
  ];
}
