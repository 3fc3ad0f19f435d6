import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { untriedWarning, versionIn } from "../lifecycle/domain/codex/version.ts";
import { isOffline } from "../lifecycle/domain/settings/choices.ts";
import { DEFAULT_SETUP, type Setup } from "../lifecycle/domain/settings/setup.ts";
import { describeAccount } from "../lifecycle/runtime/harness/codex/account.ts";
import { bundledCodex } from "../lifecycle/runtime/harness/codex/launch.ts";
import type { SessionManager } from "../lifecycle/runtime/session/manager.ts";
import { messageOf } from "../lifecycle/support/errors.ts";
import { withHost } from "./host.ts";
import { setupFromFlags, type SetupFlags } from "./setup-flags.ts";
import { EXIT, print, printJson } from "./terminal.ts";
import type { Desktop } from "./window.ts";

const VERSION_TIMEOUT_MS = 20_000;

interface Check {
  name: string;
  /** A `warning` leaves the command line usable. */
  status: "ok" | "warning" | "failed";
  detail: string;
}

async function versionOf(command: string, env?: NodeJS.ProcessEnv): Promise<string> {
  const { stdout } = await promisify(execFile)(command, ["--version"], { timeout: VERSION_TIMEOUT_MS, env });
  return stdout.trim();
}

/** A real turn and a real compaction, in a session that is deleted afterwards. */
async function tryConversation(host: SessionManager, setup: Setup): Promise<string> {
  const session = await host.start({ setup, disposable: true });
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
    await host.delete(session.id);
  }
}

export async function doctor(flags: SetupFlags, { hasDisplay, electron }: Desktop): Promise<number> {
  const setup = { ...DEFAULT_SETUP, ...(await setupFromFlags(flags)) };
  return withHost(async (host) => {
    const checks: Check[] = [];
    const check = async (name: string, onFailure: Check["status"], probe: () => Promise<string>): Promise<void> => {
      const result = await probe().then(
        (detail): Check => ({ name, status: "ok", detail }),
        (error: unknown): Check => ({ name, status: onFailure, detail: messageOf(error).trim() }),
      );
      checks.push(result);
      if (!flags.json) print(`${result.status.padEnd(8)}${name}: ${result.detail}`);
    };

    const codex = versionOf(setup.codexCommand ?? bundledCodex());
    await check("Codex", "failed", () => codex);
    const untried = await codex.then(
      (printed) => untriedWarning(versionIn(printed)),
      () => undefined,
    );
    if (untried) await check("Codex's version", "warning", () => Promise.reject(new Error(untried)));
    await check("Conversation", "failed", () => tryConversation(host, setup));
    await check(
      "Sign-in",
      "warning",
      async () => (await host.withCodex(setup, describeAccount)) ?? "none; only needed for Codex's own provider",
    );
    await check("Window", "warning", async () => {
      if (!electron) throw new Error("Electron is not downloaded yet. The first `turnscope` with a display does that.");
      const node = await versionOf(electron, { ...process.env, ELECTRON_RUN_AS_NODE: "1" });
      if (!hasDisplay) throw new Error("Electron runs, but there is no display");
      return `Electron runs, with Node ${node}`;
    });

    const ok = checks.every(({ status }) => status !== "failed");
    if (flags.json) printJson({ ok, home: host.home, checks });
    else print(`\nData is stored in ${host.home}`);
    return ok ? EXIT.ok : EXIT.failed;
  });
}
