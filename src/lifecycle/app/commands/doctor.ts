import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { untriedWarning, versionIn } from "../../domain/codex/version.ts";
import { isOffline } from "../../domain/settings/choices.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { isStateFolder, usualPaths } from "../../formats/openclaw/state-paths.ts";
import { describeAccount } from "../../runtime/harness/codex/account.ts";
import { bundledCodex } from "../../runtime/harness/codex/launch.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import { messageOf } from "../../support/errors.ts";
import { layersOf } from "../../workflows/watch/layers.ts";

const VERSION_TIMEOUT_MS = 20_000;

export interface Check {
  name: string;
  /** A `warning` leaves the command line usable. */
  status: "ok" | "warning" | "failed";
  detail: string;
}

/** What the launcher has found out about this machine. */
export interface Machine {
  hasDisplay: boolean;
  /** Electron's binary, if it has been downloaded. */
  electron?: string;
}

/** What `doctor --json` prints. */
export interface DoctorReport {
  version: 1;
  ok: boolean;
  home: string;
  checks: Check[];
}

async function versionOf(command: string, env?: NodeJS.ProcessEnv): Promise<string> {
  const { stdout } = await promisify(execFile)(command, ["--version"], { timeout: VERSION_TIMEOUT_MS, env });
  return stdout.trim();
}

/** A real turn and a real compaction, in a session that is deleted afterwards. */
async function tryConversation(manager: SessionManager, setup: Setup): Promise<string> {
  const session = await manager.start({ setup, disposable: true });
  try {
    const turn = await session.submit("This is a check of the installation.");
    if (turn.kind === "turn" && turn.result.status !== "completed") throw new Error(turn.result.error);
    const missing = (await session.query("requests", { rootId: turn.spanId })).find(
      (request) => request.missing,
    )?.missing;
    if (missing) throw new Error(`The turn ran, but its request was not captured: ${missing}`);
    await session.submit("/compact");
    const [compaction] = await session.query("compactions", undefined);
    if (!compaction?.ok || compaction.audits.length === 0)
      throw new Error(`The compaction was not audited: ${compaction?.reason}`);
    return `a turn was captured and a compaction audited, on ${isOffline(setup.modelSource) ? "the offline model" : setup.model}`;
  } finally {
    await manager.delete(session.id);
  }
}

export async function checkInstallation(
  manager: SessionManager,
  setup: Setup,
  { hasDisplay, electron }: Machine,
  onCheck: (check: Check) => void,
): Promise<DoctorReport> {
  const checks: Check[] = [];
  const check = async (name: string, onFailure: Check["status"], probe: () => Promise<string>): Promise<void> => {
    const result = await probe().then(
      (detail): Check => ({ name, status: "ok", detail }),
      (error: unknown): Check => ({ name, status: onFailure, detail: messageOf(error).trim() }),
    );
    checks.push(result);
    onCheck(result);
  };

  const codex = Promise.try(() => versionOf(setup.codexCommand ?? bundledCodex()));
  await check("Codex", "failed", () => codex);
  const untried = await codex.then(
    (printed) => untriedWarning(versionIn(printed)),
    () => undefined,
  );
  if (untried) await check("Codex's version", "warning", () => Promise.reject(new Error(untried)));
  await check("Conversation", "failed", () => tryConversation(manager, setup));
  await check(
    "Sign-in",
    "warning",
    async () => (await manager.withCodex(setup, describeAccount)) ?? "none; only needed for Codex's own provider",
  );
  await check("Window", "warning", async () => {
    if (!electron)
      throw new Error(
        "Electron is not downloaded yet. The first `turnscope` with a display does that, and `turnscope serve` needs none.",
      );
    const node = await versionOf(electron, { ...process.env, ELECTRON_RUN_AS_NODE: "1" });
    if (!hasDisplay) throw new Error("Electron runs, but there is no display");
    return `Electron runs, with Node ${node}`;
  });
  const [stateDir] = usualPaths();
  const recorder =
    isStateFolder(stateDir) && (await layersOf(stateDir).catch(() => [])).find(({ id }) => id === "recorder");
  if (recorder) {
    await check("OpenClaw's recorder", "warning", async () => {
      if (recorder.state === "partly") throw new Error(recorder.detail);
      return recorder.state === "on" ? recorder.detail : "not installed; `turnscope watch --install` adds it";
    });
  }

  return { version: 1, ok: checks.every(({ status }) => status !== "failed"), home: manager.home, checks };
}
