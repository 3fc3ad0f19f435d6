import { resolve } from "node:path";
import { describeLayer } from "../lifecycle/analysis/compactions/layers.ts";
import { modelLabel } from "../lifecycle/domain/settings/model-label.ts";
import { DEFAULT_SETUP, type Setup } from "../lifecycle/domain/settings/setup.ts";
import type { SessionManager } from "../lifecycle/runtime/session/manager.ts";
import type { Session } from "../lifecycle/runtime/session/session.ts";
import { formatCount } from "../lifecycle/support/basics.ts";
import { InputError } from "../lifecycle/support/errors.ts";
import { bundledScenario, findScenario } from "../lifecycle/workflows/scenario/bundled.ts";
import { playScenario, type PlayedStep } from "../lifecycle/workflows/scenario/play.ts";
import { withHost } from "./host.ts";
import { runReport, type RunReport } from "./run-report.ts";
import { setupFromFlags, type SetupFlags } from "./setup-flags.ts";
import { EXIT, oneLine, print, printJson, progress } from "./terminal.ts";

export interface RunFlags extends SetupFlags {
  session?: string;
  from?: string;
}

export async function run(name: string | undefined, flags: RunFlags): Promise<number> {
  if (flags.session && flags.from) throw new InputError("--from starts a new session, so it cannot go with --session");
  const scenario = await (name === undefined ? bundledScenario("demo") : findScenario(name));
  const setup = { ...scenario.setup, ...(await setupFromFlags(flags)) };
  const say = flags.json ? progress : print;

  return withHost(async (host, signal) => {
    const session = await (flags.session
      ? resume(host, flags.session, setup)
      : start(host, scenario.title, setup, flags.from));
    const since = flags.session ? ((await session.query("timeline", { limit: 1 })).entries[0]?.id ?? 0) : 0;
    say(`${scenario.title}\nEngine: ${session.store.setup.engine}. Model: ${modelLabel(session.store.setup)}.\n`);

    const played = await playScenario(session, scenario, { signal, onStep: (step) => say(describeStep(step)) });
    const report = await runReport(session, played, since);
    if (flags.json) printJson(report);
    else print(describeReport(report));
    return report.failures.length > 0 || signal.aborted ? EXIT.failed : EXIT.ok;
  });
}

async function start(host: SessionManager, title: string, setup: Partial<Setup>, from?: string): Promise<Session> {
  const session = await host.start({ title, setup: { ...DEFAULT_SETUP, ...setup } }, from && resolve(from));
  for (const { reply } of (await session.query("timeline", { limit: 1 })).entries) if (reply) progress(reply);
  return session;
}

async function resume(host: SessionManager, id: string, change: Partial<Setup>): Promise<Session> {
  const session = await host.open(id);
  await session.configure(change);
  return session;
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
  const problems = findings.map(
    ({ severity, rule, turn, message }) => `${severity} ${rule}${turn ? ` (turn ${turn})` : ""}: ${message}`,
  );
  return ["", ...audits, ...problems, `Session ${sessionId}`, `Transcript ${sessionFile}`].join("\n");
}
