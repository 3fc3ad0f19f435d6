import { planComparison, runComparison, type CompareOptions } from "../lifecycle/app/commands/compare.ts";
import { OUTPUTS } from "../lifecycle/app/outputs.ts";
import { Output } from "../lifecycle/support/output.ts";
import { evaluationOf } from "../lifecycle/workflows/compare/scoring.ts";
import { KeptEvaluations } from "../lifecycle/workflows/evaluate/kept.ts";
import { isWorthKeeping } from "../lifecycle/workflows/evaluate/report.ts";
import { failuresOf } from "../report/evaluation/figures.ts";
import { evaluationText } from "./evaluation-text.ts";
import { EXIT, print, printJson, progress, type OutputFlags } from "./terminal.ts";
import { withManager } from "./with-manager.ts";

export interface CompareFlags extends CompareOptions, OutputFlags {
  html?: string;
}

export async function compareCommand(name: string | undefined, flags: CompareFlags): Promise<number> {
  const { html } = flags;
  const plan = await planComparison(name, flags);
  const page = html === undefined ? undefined : new Output(html, OUTPUTS.page);

  return withManager(async (manager, signal) => {
    const comparison = await runComparison(manager, plan, {
      signal,
      onProgress: ({ label, done, total }) => progress(`[${done}/${total}] ${label}`),
    });

    const evaluation = evaluationOf(comparison);
    if (isWorthKeeping(evaluation)) await new KeptEvaluations(manager.home).keep(evaluation);
    await page?.write((await import("../report/page.tsx")).evaluationPage(evaluation));
    if (flags.json) printJson({ ...comparison, verdict: evaluation.verdict });
    else print(evaluationText(evaluation));
    return comparison.cancelled || failuresOf(evaluation).length > 0 ? EXIT.failed : EXIT.ok;
  });
}
