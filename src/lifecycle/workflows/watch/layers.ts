import { lstat, rm } from "node:fs/promises";
import { join } from "node:path";
import { placesIn, RECORDER_EDITION, type RecorderStatus } from "../../formats/spool/records.ts";
import { recorderStatusIn, traceRootOf } from "../../formats/watch/recorder-status.ts";
import { plural } from "../../support/basics.ts";
import { namesIn } from "../../support/files.ts";
import { isInstalled, isOutdated, type RecorderAction } from "./installation.ts";

/** One of the three things that a watch can read. Each adds to the one before. */
export interface Layer {
  id: "folder" | "recorder" | "trace";
  name: string;
  /** `partly` needs the user's attention. */
  state: "on" | "partly" | "off";
  /** What it shows or would show, and what to do about it. */
  detail: string;
  /** What the user can have done. */
  offer?: RecorderAction | "clear";
}

const CALLS =
  "every engine call, the engine's own compactions, and each request that the gateway sends to a model itself";
const OUTDATED =
  "It is an earlier release's, which records no requests, and nothing after a plugin is reloaded. Install it again, and restart the gateway.";
const TRACE_CAVEATS =
  "It lacks a local compaction's request, and the instructions that OpenClaw adds on the way to OpenAI's own endpoint. It is not masked, and nothing limits its size.";

function recorderLayer(status: RecorderStatus | undefined, hasRecorder: boolean): Pick<Layer, "state" | "detail"> {
  if (!status || status.mode === "stopped") {
    return hasRecorder
      ? { state: "partly", detail: "It is installed, but in no running gateway. Start the gateway, or restart it." }
      : { state: "off", detail: `Installing it would add ${CALLS}.` };
  }
  if (!hasRecorder) return { state: "partly", detail: "It is uninstalled, and goes on until the gateway restarts." };
  if (status.mode === "hooks")
    return { state: "partly", detail: "This OpenClaw keeps its engines out of reach, so only its hooks are recorded." };
  if ((status.edition ?? 1) < RECORDER_EDITION)
    return { state: "partly", detail: "The gateway still runs an earlier release's. Restart it." };
  if (status.bypass) return { state: "partly", detail: `It is attached, but OpenClaw runs legacy: ${status.bypass}.` };
  if (status.isMissingRuns)
    return {
      state: "partly",
      detail: "The last turn went by without its engine's calls being recorded. Restart the gateway.",
    };
  const { lost, lastFault, recordedAt, untied } = status;
  const notes = [
    `It is attached, and records ${CALLS}.`,
    recordedAt === undefined && "It has recorded nothing yet.",
    Boolean(untied) && "Some model calls, such as a utility model's, are of no session that it could tell.",
    lost > 0 && `It has lost ${plural(lost, "record")}, the last because of: ${lastFault}.`,
  ];
  return { state: lost > 0 ? "partly" : "on", detail: notes.filter(Boolean).join(" ") };
}

const bundlesIn = (root: string): string[] =>
  namesIn(root).flatMap((name) => (name.startsWith("trace-") ? join(root, name) : []));

export async function layersOf(stateDir: string): Promise<Layer[]> {
  const [status, root] = [recorderStatusIn(stateDir), traceRootOf(stateDir)];
  const hasRecorder = await isInstalled(stateDir);
  const isOld = hasRecorder && (await isOutdated(stateDir));
  const isRunning = status !== undefined && status.mode !== "stopped";
  const isTraced = isRunning && status.traceRoot !== undefined ? true : bundlesIn(root).length > 0;
  return [
    {
      id: "folder",
      name: "State folder",
      state: "on",
      detail:
        "The conversation, the provider's token counts, all that Codex's threads held, and the built-in runtime's compactions.",
    },
    {
      id: "recorder",
      name: "Recorder",
      ...(isOld ? { state: "partly", detail: OUTDATED } : recorderLayer(status, hasRecorder)),
      offer: hasRecorder && !isOld ? "uninstall" : "install",
    },
    {
      id: "trace",
      name: "Codex's trace",
      state: isTraced ? "on" : "off",
      offer: isTraced ? "clear" : undefined,
      detail: isTraced
        ? `Codex's requests, from ${(isRunning && status.traceRoot) || root}. ${TRACE_CAVEATS}`
        : `It would add Codex's requests. Start the gateway with CODEX_ROLLOUT_TRACE_ROOT=${placesIn(stateDir).trace}. ${TRACE_CAVEATS}`,
    },
  ];
}

/** A call that ended this long ago has been read by any watch that runs. */
const READ_WITHIN_MS = 60_000;

/** The payloads in Codex's trace that it has finished. The index of each trace stays, since Codex may still add to it. */
export async function spentPayloadsOf(stateDir: string): Promise<{ paths: string[]; bytes: number }> {
  const spent = { paths: [] as string[], bytes: 0 };
  for (const dir of bundlesIn(traceRootOf(stateDir)).map((bundle) => join(bundle, "payloads"))) {
    const names = namesIn(dir).filter((name) => /^\d+\.(?:json|zst)$/.test(name));
    const growing = names.findLast((name) => name.endsWith(".zst"));
    for (const path of names.flatMap((name) => (name === growing ? [] : join(dir, name)))) {
      const { size, mtimeMs } = await lstat(path);
      if (Date.now() - mtimeMs < READ_WITHIN_MS) continue;
      spent.paths.push(path);
      spent.bytes += size;
    }
  }
  return spent;
}

export async function removePayloads(paths: string[]): Promise<void> {
  for (const path of paths) await rm(path, { force: true });
}
