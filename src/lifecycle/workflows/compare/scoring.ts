import { isHeld } from "../../analysis/held/trail.ts";
import { costOf, UNPRICED, type Pricing } from "../../domain/pricing.ts";
import { sum } from "../../support/basics.ts";
import {
  failedRun,
  idAt,
  REPORT_VERSION,
  type EvaluatedRun,
  type EvaluatedTurn,
  type Evaluation,
  type ScoredRun,
} from "../evaluate/report.ts";
import { figuresOf } from "../evaluate/score/scores.ts";
import { decide } from "../evaluate/score/verdict.ts";
import type { ComparedRun, Comparison } from "./compare.ts";
/** A pin is a sample where every run can say whether its last request held it. */
function probesOf({ pins }: ComparedRun, runs: ComparedRun[]): NonNullable<EvaluatedTurn["probes"]> {
  const isJudged = (pin?: { state: string }): boolean => pin !== undefined && (isHeld(pin) || pin.state === "gone");
  return pins
    .filter((_pin, at) => runs.every((run) => isJudged(run.pins[at])))
    .map((pin) => ({ held: Number(isHeld(pin)), inWindow: 0 }));
}

function scored(run: ComparedRun, runs: ComparedRun[], pricing: Pricing): ScoredRun {
  const { label, setup, sessionId, modelLabel, totals, pins, failures, diffs } = run;
  const probes = probesOf(run, runs);
  const pinned = { probes, needed: probes.length, held: sum(probes, ({ held }) => held) };
  const turns = run.turns.map(({ turn, requestTokens, newThread, compactedBy }, at): EvaluatedTurn => ({
    session: 0,
    turn,
    requestTokens: requestTokens ?? 0,
    newThread: newThread ?? undefined,
    compactions: compactedBy.length,
    inWindow: 0,
    ...(at === run.turns.length - 1 ? pinned : { needed: 0, held: 0 }),
  }));
  const isOnCodex = setup.engine !== "legacy" && setup.runtime !== "openclaw";
  return {
    ...figuresOf(turns, totals.spent),
    label,
    engine: setup.engine,
    host: setup.host,
    projection: isOnCodex ? setup.projection : "none",
    isOursAlone: isOnCodex && setup.projection === "structured",
    cost: pricing.unit === "usd" ? run.cost : costOf(totals.spent, UNPRICED),
    forgotten: pins.flatMap(({ text, state }) => (state === "gone" ? text : [])),
    real: { sessionId, modelLabel, totals, pins, failures, diffs },
  };
}

/** A comparison is an evaluation whose turns really ran. Its recall is of the pins, and its cost is the ledger's. */
export function evaluationOf(comparison: Comparison, at = new Date()): Evaluation {
  const { scenario: title, cancelled, notes, runs: compared, unstarted } = comparison;
  const pricing = (compared.every((run) => run.pricing.unit === "usd") && compared[0]?.pricing) || UNPRICED;
  const played: EvaluatedRun[] = [
    ...compared.map((run) => scored(run, compared, pricing)),
    ...unstarted.map(({ label, reason }) => failedRun({ label, engine: label }, reason)),
  ];
  const { runs, verdict } = cancelled
    ? { runs: played, verdict: "Not every set-up ran to the end, so nothing is recommended." }
    : decide(played, { pricing });
  return {
    version: REPORT_VERSION,
    id: idAt(at),
    title,
    createdAt: at.toISOString(),
    cancelled,
    isReal: true,
    verdict,
    sessions: [],
    skipped: [],
    model: [...new Set(compared.map(({ modelLabel }) => modelLabel))].join(", "),
    pricing,
    spent: { calls: 0, cost: 0, unit: pricing.unit },
    ceiling: null,
    runs,
    notes,
  };
}
