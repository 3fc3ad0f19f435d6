import { accessSync, constants, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, dirname, extname, resolve } from "node:path";
import { DEFAULT_SETUP, type Setup } from "../lifecycle/domain/settings/setup.ts";
import { readConfigFile } from "../lifecycle/runtime/session/config-file.ts";
import { InputError, messageOf } from "../lifecycle/support/errors.ts";
import { compare, type Comparison, type Contender } from "../lifecycle/workflows/compare/compare.ts";
import { DEFAULT_CONTENDERS, FAIR_SETUP } from "../lifecycle/workflows/compare/defaults.ts";
import { bundledScenario, COMPARISON_SCENARIOS, findScenario } from "../lifecycle/workflows/scenario/bundled.ts";
import { promptsOf } from "../lifecycle/workflows/scenario/from-session.ts";
import { describePin, FIGURES } from "../report/figures.ts";
import { withHost } from "./host.ts";
import { setupFromFlags, type SetupFlags } from "./setup-flags.ts";
import { EXIT, oneLine, print, printJson, progress } from "./terminal.ts";

export interface CompareFlags extends Omit<SetupFlags, "engine"> {
  engine?: string[];
  setup?: string[];
  session?: string;
  from?: string;
  html?: string;
}

export async function compareCommand(name: string | undefined, flags: CompareFlags): Promise<number> {
  const { engine: engines = [], setup: files = [], session, from, html, ...shared } = flags;
  if (name !== undefined && session) throw new InputError("Give a scenario or --session, not both");
  if (html) requireWritable(html);
  const common = await setupFromFlags(shared);
  const named = [
    ...(await Promise.all(
      engines.map(async (engine) => ({ own: await setupFromFlags({ engine }), label: undefined })),
    )),
    ...(await Promise.all(
      files.map(async (file) => ({ own: await readConfigFile(file), label: basename(file, extname(file)) })),
    )),
  ];
  const entries: { own: Partial<Setup>; label?: string }[] =
    named.length > 0 ? named : DEFAULT_CONTENDERS.map((own) => ({ own }));

  return withHost(async (host, signal) => {
    const scenario = session
      ? await promptsOf(await host.open(session))
      : await (name === undefined ? bundledScenario(COMPARISON_SCENARIOS[0]) : findScenario(name));
    if (from) scenario.history = resolve(from);
    const contenders = entries.map(({ own, label }): Contender => ({
      label,
      setup: { ...DEFAULT_SETUP, ...scenario.setup, ...FAIR_SETUP, ...common, ...own },
    }));
    const comparison = await compare(host, scenario, contenders, {
      signal,
      onProgress: ({ label, done, total }) => progress(`[${done}/${total}] ${label}`),
    });

    if (html) await writeFile(html, (await import("../report/page.tsx")).comparisonPage(comparison));
    if (flags.json) printJson(comparison);
    else print(describe(comparison));
    return comparison.cancelled || comparison.runs.some(({ failures }) => failures.length > 0) ? EXIT.failed : EXIT.ok;
  });
}

function requireWritable(file: string): void {
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new Error("it is a folder");
    accessSync(dirname(resolve(file)), constants.W_OK);
  } catch (error) {
    throw new InputError(`${file} cannot be written: ${messageOf(error)}`);
  }
}

/** A terminal gives Chinese, Japanese and Korean characters two columns. */
const columnsOf = (text: string): number =>
  text.length + (text.match(/[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}]/gu)?.length ?? 0);

function describe({ scenario, runs, notes, cancelled }: Comparison): string {
  const rows = [
    ["", ...runs.map(({ label }) => label)],
    ...FIGURES.map(({ label, of }) => [label, ...runs.map(of)]),
    ...(runs[0]?.pins ?? []).map(({ text }, index) => [
      `"${oneLine(text)}"`,
      ...runs.map(({ pins }) => describePin(pins[index])),
    ]),
  ];
  const widths = (rows[0] ?? []).map((_cell, column) => Math.max(...rows.map((row) => columnsOf(row[column] ?? ""))));
  const table = rows.map((row) =>
    row
      .map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - columnsOf(cell)))
      .join("   ")
      .trimEnd(),
  );
  const failures = runs.flatMap(({ label, failures: all }) => all.map((failure) => `FAILED ${label}: ${failure}`));
  return [`${scenario}${cancelled ? " (cancelled)" : ""}`, "", ...table, "", ...notes, ...failures].join("\n");
}
