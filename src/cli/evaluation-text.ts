import { head, plural, shortCount } from "../lifecycle/support/basics.ts";
import { isScored, SPEAKERS, type Evaluation, type ScoredRun } from "../lifecycle/workflows/evaluate/report.ts";
import {
  costHeading,
  describeBeyondTail,
  describeCalibration,
  describeEdit,
  describeLost,
  describeMissed,
  describeRecall,
  describeScope,
  failuresOf,
  nameOf,
  remarksOn,
  shareOrDash,
  shortCost,
  SPEAKER_NAMES,
} from "../report/evaluation/figures.ts";
import { REAL_FIGURES, realRunsOf } from "../report/evaluation/real-figures.ts";
import { describePin } from "../report/pins.ts";
import { indented, reportOf, tableOf } from "./layout.ts";
import { oneLine } from "./terminal.ts";

const LISTED_MISSES = 3;
const FACT_CHARS = 50;

function scoreTable({ runs, pricing, ceiling }: Evaluation): string[] {
  const rows = runs.map((run) =>
    isScored(run)
      ? [
          run.best ? "*" : "",
          nameOf(run),
          describeRecall(run),
          describeBeyondTail(run),
          shareOrDash(run.windowRecall),
          shortCost(run.cost, pricing),
          shortCount(run.inputTokens),
          shortCount(run.uncachedTokens),
        ]
      : ["", run.label, "FAILED"],
  );
  const whole = ceiling && [
    "",
    "(whole history)",
    "100%",
    "",
    "",
    shortCost(ceiling.cost, pricing),
    shortCount(ceiling.inputTokens),
  ];
  const heading = [
    "",
    "Set-up",
    "Recall (95%)",
    "Beyond the tail",
    "Window",
    costHeading(pricing),
    "Input",
    "Uncached",
  ];
  return tableOf([heading, ...rows, ...(whole ? [whole] : [])]);
}

function realTable(evaluation: Evaluation): string[] {
  const runs = realRunsOf(evaluation);
  return tableOf([
    ["", ...runs.map(({ label }) => label)],
    ...REAL_FIGURES.map(({ label, of }) => [label, ...runs.map((run) => of(run, evaluation.pricing))]),
    ...(runs[0]?.pins ?? []).map(({ text }, at) => [
      `"${oneLine(text)}"`,
      ...runs.map(({ pins }) => describePin(pins[at])),
    ]),
  ]);
}

function missesOf({ label, misses }: ScoredRun, { sessions }: Evaluation): string[] {
  const listed = misses.slice(0, LISTED_MISSES).map((miss) => {
    const where = sessions.length > 1 ? ` of ${sessions[miss.session]?.title}` : "";
    return indented(
      `turn ${miss.turn}${where}: ${head(oneLine(miss.fact), FACT_CHARS)}, lost by ${describeMissed(miss)}`,
    );
  });
  return misses.length === 0 ? [] : [`${label} missed ${plural(misses.length, "name")}:`, ...listed];
}

function changeLines({ change }: Evaluation): string[] {
  if (!change) return [];
  return change.diff
    ? [`The change to ${change.file}, which --apply makes:`, ...change.diff.lines]
    : [`${change.file} cannot be edited. ${change.obstacle}:`, ...change.edits.map(describeEdit)];
}

export function evaluationText(evaluation: Evaluation, regressions: string[] = []): string {
  const { title, cancelled, verdict, runs, isReal } = evaluation;
  const scored = runs.filter(isScored);
  const lossy = scored.filter(({ misses }) => misses.length > 0);
  const isCut = lossy.some(({ misses }) => misses.length > LISTED_MISSES);
  const key =
    "* The one that is recommended. Beyond the tail: the names whose last mention was no longer there word for word. Window: the recall of a plain window of the same size.";
  return reportOf([
    [`${title}${cancelled ? " (cancelled)" : ""}`, describeScope(evaluation)],
    [verdict, describeCalibration(evaluation)],
    changeLines(evaluation),
    isReal ? realTable(evaluation) : scoreTable(evaluation),
    scored.length > 0 && !isReal ? [key] : [],
    lossy.length > 0
      ? tableOf([
          ["Lost, by who last said it", ...SPEAKERS.map((by) => SPEAKER_NAMES[by])],
          ...scored.map(({ label, bySpeaker }) => [label, ...SPEAKERS.map((by) => describeLost(bySpeaker[by]))]),
        ])
      : [],
    [
      ...lossy.flatMap((run) => missesOf(run, evaluation)),
      ...(isCut ? ["Every miss is in --html and --json, and under Evaluate in the window."] : []),
    ],
    remarksOn(evaluation).map((remark) => `- ${remark}`),
    [...failuresOf(evaluation), ...regressions].map((failure) => `FAILED ${failure}`),
  ]);
}
