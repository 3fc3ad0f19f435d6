import { plural } from "../lifecycle/support/basics.ts";
import { formatBytes } from "../lifecycle/support/bytes.ts";
import { editOfConfig } from "../lifecycle/workflows/evaluate/gateway/edits.ts";
import type { Recommendation } from "../lifecycle/workflows/evaluate/report.ts";
import { nextStepAfter, RecorderChange, type RecorderAction } from "../lifecycle/workflows/watch/installation.ts";
import { removePayloads, spentPayloadsOf } from "../lifecycle/workflows/watch/layers.ts";
import { EXIT, isAgreed, print, printJson, progress, type OutputFlags } from "./terminal.ts";

const RELOADS = "A running gateway loads its plugins again when this is saved, which takes some seconds.";

// The only things that Turnscope ever changes in a gateway. Each says what it will do, and asks.

export interface ChangeFlags extends OutputFlags {
  yes?: boolean;
}

const agrees = async (question: string, { yes }: ChangeFlags, signal?: AbortSignal): Promise<boolean> =>
  yes === true || isAgreed(question, signal);

function finish(outcome: Record<string, unknown> & { done: boolean }, message: string, { json }: ChangeFlags): number {
  if (json) printJson({ version: 1, ...outcome });
  else print(outcome.done ? message : "Nothing was changed. --yes answers the question.");
  return outcome.done ? EXIT.ok : EXIT.failed;
}

export async function changeRecorder(stateDir: string, action: RecorderAction, flags: ChangeFlags): Promise<number> {
  const change = await RecorderChange.of(stateDir, action);
  const { configFile, pluginDir, diff } = change.plan;
  progress(
    diff.lines.length > 0
      ? [`The change to ${configFile}:`, ...diff.lines].join("\n")
      : `${configFile} needs no change.`,
  );
  if (diff.lines.length > 0) progress(RELOADS);
  const question =
    action === "install" ? `Put the recorder in ${pluginDir}, and go on?` : `Remove ${pluginDir}, and go on?`;
  const done = await agrees(question, flags);
  if (done) await change.apply();
  return finish({ ...change.plan, done }, nextStepAfter(change.plan), flags);
}

export async function clearTrace(stateDir: string, flags: ChangeFlags): Promise<number> {
  const { paths, bytes } = await spentPayloadsOf(stateDir);
  const amount = `${plural(paths.length, "payload")} of Codex's trace, ${formatBytes(bytes)}`;
  const done = paths.length === 0 || (await agrees(`Remove ${amount}? Their requests cannot be shown again.`, flags));
  if (done) await removePayloads(paths);
  return finish({ files: paths.length, bytes, done }, `Removed ${amount}.`, flags);
}

/** Whether it was made. */
export async function applyRecommendation(
  change: Recommendation,
  flags: ChangeFlags,
  signal: AbortSignal,
): Promise<boolean> {
  const edit = await editOfConfig(change);
  progress([`The change to ${change.file}:`, ...edit.diff.lines].join("\n"));
  const done = await agrees("Make this change?", flags, signal);
  if (done) await edit.apply();
  progress(done ? "The config is changed. A running gateway takes that up by itself." : "Nothing was changed.");
  return done;
}
