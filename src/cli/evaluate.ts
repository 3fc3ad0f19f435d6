import { planEvaluation, type EvaluateOptions } from "../lifecycle/app/commands/evaluate.ts";
import { OUTPUTS } from "../lifecycle/app/outputs.ts";
import { formatCount } from "../lifecycle/support/basics.ts";
import { InputError } from "../lifecycle/support/errors.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { Output } from "../lifecycle/support/output.ts";
import { describeSpending, evaluate, type EvaluationProgress } from "../lifecycle/workflows/evaluate/evaluate.ts";
import { isScored } from "../lifecycle/workflows/evaluate/report.ts";
import { readBaseline, regressionsIn } from "../lifecycle/workflows/evaluate/score/gates.ts";
import { evaluationText } from "./evaluation-text.ts";
import { catchInterruption, EXIT, isAgreed, print, printJson, progress, type OutputFlags } from "./terminal.ts";
import { applyRecommendation } from "./watch-changes.ts";

const PROGRESS_STEPS = 10;

export interface EvaluateFlags extends EvaluateOptions, OutputFlags {
  html?: string;
  maxCost?: number;
  minRecall?: number;
  baseline?: string;
  apply?: boolean;
  yes?: boolean;
}

/** Undefined where there is no terminal to ask on. */
const answerTo = async (question: string, signal: AbortSignal): Promise<boolean | undefined> =>
  process.stdin.isTTY ? isAgreed(question, signal) : undefined;

/** A line for each tenth, since this ends up in logs. */
function progressPrinter(): (progress: EvaluationProgress) => void {
  let shown = 0;
  return ({ done, total }) => {
    const step = Math.floor((done / total) * PROGRESS_STEPS);
    if (step !== shown) progress(`[${formatCount(done)}/${formatCount(total)}] turns played`);
    shown = step;
  };
}

export async function evaluateCommand(paths: string[], flags: EvaluateFlags): Promise<number> {
  const { html, maxCost: limit, minRecall } = flags;
  const [home, signal] = [defaultHome(), catchInterruption()];
  const page = html === undefined ? undefined : new Output(html, OUTPUTS.page);
  const baseline = flags.baseline === undefined ? undefined : await readBaseline(flags.baseline);
  const evaluation = await evaluate(await planEvaluation(paths, flags, home), {
    home,
    signal,
    onProgress: progressPrinter(),
    async allow(estimate, model) {
      progress(`This needs ${model} for about ${describeSpending(estimate)}.`);
      const isAllowed = limit !== undefined || (await answerTo("Go on?", signal));
      if (isAllowed === undefined)
        throw new InputError(
          "There is no terminal to ask on. Give --max-cost to allow that, or --offline to spend nothing.",
        );
      return isAllowed ? { limit } : undefined;
    },
    confirmFound: async ({ id, entry }) =>
      flags.yes || (await answerTo(`Run the gateway's engine ${id}, from ${entry}?`, signal)) === true,
  });
  if (!evaluation) throw new Error("Stopped before anything was spent.");

  const regressions = regressionsIn(evaluation, { minRecall, baseline });
  const ok = !evaluation.cancelled && evaluation.runs.every(isScored) && regressions.length === 0;
  await page?.write((await import("../report/page.tsx")).evaluationPage(evaluation));
  if (!flags.json) print(evaluationText(evaluation, regressions));
  const { change } = evaluation;
  const applied =
    flags.apply && change && !evaluation.cancelled
      ? !change.obstacle && (await applyRecommendation(change, flags, signal))
      : undefined;
  if (flags.json) printJson({ ...evaluation, ok, regressions, applied });
  return ok && applied !== false ? EXIT.ok : EXIT.failed;
}
