import { accessSync, constants, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { planComparison, runComparison, type CompareOptions } from "../lifecycle/app/commands/compare.ts";
import { InputError, messageOf } from "../lifecycle/support/errors.ts";
import type { Comparison } from "../lifecycle/workflows/compare/compare.ts";
import { describePin, FIGURES } from "../report/figures.ts";
import { EXIT, oneLine, print, printJson, progress, type OutputFlags } from "./terminal.ts";
import { withManager } from "./with-manager.ts";

export interface CompareFlags extends CompareOptions, OutputFlags {
  html?: string;
}

export async function compareCommand(name: string | undefined, flags: CompareFlags): Promise<number> {
  const { html } = flags;
  const plan = await planComparison(name, flags);
  if (html) requireWritable(html);

  return withManager(async (manager, signal) => {
    const comparison = await runComparison(manager, plan, {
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
