import { planComparison, runComparison, type CompareOptions } from "../lifecycle/app/commands/compare.ts";
import { OUTPUTS } from "../lifecycle/app/outputs.ts";
import { Output } from "../lifecycle/support/output.ts";
import type { Comparison } from "../lifecycle/workflows/compare/compare.ts";
import { describePin, failuresOf, FIGURES } from "../report/figures.ts";
import { tableOf, wrapped } from "./table.ts";
import { EXIT, oneLine, print, printJson, progress, type OutputFlags } from "./terminal.ts";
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

    await page?.write((await import("../report/page.tsx")).comparisonPage(comparison));
    if (flags.json) printJson(comparison);
    else print(describe(comparison));
    return comparison.cancelled || failuresOf(comparison).length > 0 ? EXIT.failed : EXIT.ok;
  });
}

function describe(comparison: Comparison): string {
  const { scenario, runs, notes, cancelled } = comparison;
  const rows = [
    ["", ...runs.map(({ label }) => label)],
    ...FIGURES.map(({ label, of }) => [label, ...runs.map(of)]),
    ...(runs[0]?.pins ?? []).map(({ text }, index) => [
      `"${oneLine(text)}"`,
      ...runs.map(({ pins }) => describePin(pins[index])),
    ]),
  ];
  const failures = failuresOf(comparison).map((failure) => `FAILED ${failure}`);
  const title = `${scenario}${cancelled ? " (cancelled)" : ""}`;
  return [title, "", ...tableOf(rows), "", ...notes.flatMap((note) => wrapped(note)), ...failures].join("\n");
}
