import { describeLayer } from "../lifecycle/analysis/compactions/layers.ts";
import type { RunReport } from "../lifecycle/app/commands/run-report.ts";
import { planRun, run, type RunOptions } from "../lifecycle/app/commands/run.ts";
import { modelLabel } from "../lifecycle/domain/settings/model-label.ts";
import { formatCount } from "../lifecycle/support/basics.ts";
import type { PlayedStep } from "../lifecycle/workflows/scenario/play.ts";
import { describeFindings } from "./findings.ts";
import { EXIT, oneLine, print, printJson, progress, type OutputFlags } from "./terminal.ts";
import { withManager } from "./with-manager.ts";

export type RunFlags = RunOptions & OutputFlags;

export async function runCommand(name: string | undefined, flags: RunFlags): Promise<number> {
  const plan = await planRun(name, flags);
  const say = flags.json ? progress : print;

  return withManager(async (manager, signal) => {
    const report = await run(manager, plan, {
      signal,
      onNote: progress,
      onStart: (setup) =>
        say(`${plan.scenario.title}\nEngine: ${setup.engine}. Host: ${setup.host}. Model: ${modelLabel(setup)}.\n`),
      onStep: (step) => say(describeStep(step)),
    });
    if (flags.json) printJson(report);
    else print(describeReport(report));
    return report.failures.length > 0 || signal.aborted ? EXIT.failed : EXIT.ok;
  });
}

function describeStep({ step, submitted, layers = [], failures }: PlayedStep): string {
  const lines = [`> ${oneLine(step.say)}`];
  if (submitted?.kind === "turn" && submitted.result.reply) lines.push(`  ${oneLine(submitted.result.reply)}`);
  if (submitted?.kind === "command") lines.push(submitted.result.text.replace(/^/gm, "  "));
  lines.push(...layers.map((layer) => `  ${describeLayer(layer)}`));
  return [...lines, ...failures.map((failure) => `  FAILED: ${failure}`)].join("\n");
}

function describeReport({ compactions, findings, sessionId, sessionFile }: RunReport): string {
  const audits = compactions.flatMap(({ trigger, audits: layers }) =>
    layers.map(({ backend, tokensBefore, tokensAfter, entries }) => {
      const fates = [...Map.groupBy(entries, ({ fate }) => fate)].map(([fate, group]) => `${group.length} ${fate}`);
      const layer = backend === "engine" ? "Engine" : "Codex";
      return `${layer} compaction (${trigger}): ${formatCount(tokensBefore)} → ${formatCount(tokensAfter)} tokens; ${fates.join(", ")}`;
    }),
  );
  const problems = describeFindings(findings);
  return ["", ...audits, ...problems, `Session ${sessionId}`, `Transcript ${sessionFile}`].join("\n");
}
