import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { checkEngine, planCheck, updatedBaseline, type CheckOptions } from "../lifecycle/app/commands/check.ts";
import { InputError, messageOf } from "../lifecycle/support/errors.ts";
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

  return withManager(async (manager, signal) => {
    const report = await checkEngine(manager, plan, { signal, onCase: ({ id }) => progress(`Played ${id}`) });
    if (flags.junit !== undefined) await save(flags.junit, junitXml(engine, masked(report.cases), report.refusals));
    if (flags.baseline !== undefined && flags.updateBaseline) {
      await save(flags.baseline, baselineText(updatedBaseline(plan, report)));
      progress(`Wrote ${flags.baseline}`);
    }
    if (flags.json) printJson(report);
    else print(describeCheck(report, flags));
    return report.ok ? EXIT.ok : EXIT.failed;
  });
}

async function save(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  } catch (error) {
    throw new InputError(`${file} could not be written: ${messageOf(error)}`);
  }
}
