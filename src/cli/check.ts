import { checkEngine, planCheck, updatedBaseline, type CheckOptions } from "../lifecycle/app/commands/check.ts";
import { OUTPUTS } from "../lifecycle/app/outputs.ts";
import { Output } from "../lifecycle/support/output.ts";
import { masked } from "../lifecycle/support/secrets.ts";
import { baselineText } from "../lifecycle/workflows/check/baseline.ts";
import { junitXml } from "../lifecycle/workflows/check/junit.ts";
import { describeCheck } from "./check-report.ts";
import { EXIT, print, printJson, progress, type OutputFlags } from "./terminal.ts";
import { withManager } from "./with-manager.ts";

export interface CheckFlags extends CheckOptions, OutputFlags {
  junit?: string;
}

export async function checkCommand(engine: string, flags: CheckFlags): Promise<number> {
  const plan = await planCheck(engine, flags);
  const junit = flags.junit === undefined ? undefined : new Output(flags.junit, OUTPUTS.junit);
  const baseline = flags.updateBaseline ? new Output(flags.baseline ?? "", OUTPUTS.baseline) : undefined;

  return withManager(async (manager, signal) => {
    const report = await checkEngine(manager, plan, { signal, onCase: ({ id }) => progress(`Played ${id}`) });
    await junit?.write(junitXml(engine, masked(report.cases), report.refusals));
    await baseline?.write(baselineText(updatedBaseline(plan, report)));
    if (baseline) progress(`Wrote ${baseline.path}`);
    if (flags.json) printJson(report);
    else print(describeCheck(report, flags));
    return report.ok ? EXIT.ok : EXIT.failed;
  });
}
