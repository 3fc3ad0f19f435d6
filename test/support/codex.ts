import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { bundledCodex, launchFor, type LocalLaunch } from "../../src/lifecycle/runtime/harness/codex/launch.ts";
import type { Session } from "../../src/lifecycle/runtime/session/session.ts";
import { writeFiles } from "./folders.ts";

export const entriesOf = async (session: Session) => (await session.query("timeline", { limit: 1000 })).entries;

/** The chat of the newest entry, a line each. */
export async function chatOf(session: Session) {
  return (await entriesOf(session))
    .at(-1)!
    .chat.map(({ kind, text, imageCount }) => `${kind}: ${imageCount ? "[image]" : ""}${text}`);
}

/** The protocol traffic whose method or text has `filter` in it. */
export async function framesOf(session: Session, filter: string) {
  const frames: any[] = [];
  for (const { id } of await entriesOf(session)) {
    for (const { index } of (await session.query("rows", { list: "protocol", id, filter, limit: 500 })).rows)
      frames.push(JSON.parse((await session.query("row", { list: "protocol", id, index }))!.json));
  }
  return frames;
}

export async function sentParams(session: Session, method: string) {
  return (await framesOf(session, method)).filter((frame) => frame.method === method).map(({ params }) => params);
}

export const codexPid = async (session: Session) =>
  Number(/pid (\d+)/.exec((await framesOf(session, "Connecting to")).at(-1))![1]);

/** A real app-server of its own, listening on loopback. */
export async function startRemoteCodex(home: string, flags: string[] = []) {
  const [codexHome, traceRoot] = [join(home, "remote"), join(home, "remote-traces")];
  mkdirSync(codexHome);
  const { command, args, env } = launchFor(
    DEFAULT_SETUP,
    { baseUrl: "http://127.0.0.1:1/v1" },
    codexHome,
  ) as LocalLaunch;
  const server = spawn(command, [...args, "--listen", "ws://127.0.0.1:0", ...flags], {
    env: { ...env, CODEX_ROLLOUT_TRACE_ROOT: traceRoot },
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  let said = "";
  while (!/ws:\/\/[\d.]+:\d+/.test(said)) said += String(await once(server.stderr, "data"));
  return { codexUrl: /ws:\/\/[\d.]+:\d+/.exec(said)![0], traceRoot, pid: server.pid! };
}

/**
 * The real Codex behind a script, for what it cannot be made to do. `up` sees each message on its way to Codex and
 * `down` each on its way back; either may `tell` Turnscope something, and returns true to swallow the message.
 */
export function scriptedCodex(home: string, { up = "", down = "" }) {
  const file = join(home, "scripted-codex.mjs");
  writeFiles(home, {
    "scripted-codex.mjs": `#!${process.execPath}
      import { spawn } from "node:child_process";
      import { createInterface } from "node:readline";
      const codex = spawn(${JSON.stringify(bundledCodex())}, process.argv.slice(2));
      const tell = (message) => console.log(JSON.stringify(message)) ?? true;
      const up = ({ id, method, params }) => { ${up} };
      const down = ({ id, method, params }) => { ${down} };
      createInterface(process.stdin).on("line", (line) => up(JSON.parse(line)) || codex.stdin.write(line + "\\n")).on("close", () => codex.stdin.end());
      createInterface(codex.stdout).on("line", (line) => down(JSON.parse(line)) || console.log(line));
      codex.on("exit", () => process.exit());`,
  });
  chmodSync(file, 0o755);
  return file;
}
