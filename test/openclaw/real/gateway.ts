import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { writeFiles } from "../../support/folders.ts";
import { connect } from "./client.ts";
import { GATEWAY, quietConfig } from "./config.ts";

// For the cases that run inside the network namespace, in the folder where OpenClaw is installed.

/** The gateway replies before its last calls, and says nothing when those are done. */
const QUIET_MS = 1000;

export const dir = process.cwd();
const installed = join(dir, "node_modules", "openclaw");
const program = join(installed, "openclaw.mjs");
const configFile = join(dir, "state", "openclaw.json");
const readJson = (file: string) => JSON.parse(readFileSync(file, "utf8"));

/** A config that has lost its `meta` is silently replaced by the one before. */
export function configure(config: object) {
  const meta = existsSync(configFile) ? readJson(configFile).meta : undefined;
  writeFiles(dir, { "state/openclaw.json": { ...config, meta } });
}

export const runOpenClaw = (...args: string[]) =>
  spawnSync(process.execPath, [program, ...args], { stdio: ["ignore", 2, 2] });

/** Each run starts from a copy of the state that installing left, so that no earlier run shows in it. */
export function freshState() {
  const [state, pristine] = [join(dir, "state"), join(dir, "pristine")];
  const copy = (from: string, to: string) => cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  rmSync(state, { recursive: true, force: true });
  if (existsSync(pristine)) return copy(pristine, state);

  const { version } = readJson(join(dir, "node_modules", "@openclaw", "codex", "package.json"));
  const node = (cwd: string, ...args: string[]) =>
    execFileSync(process.execPath, args, { cwd, stdio: ["ignore", 2, 2] });
  configure(quietConfig(dir));
  node(installed, "scripts/postinstall-bundled-plugins.mjs");
  node(dir, program, "plugins", "install", `npm:@openclaw/codex@${version}`, "--accept-capabilities");
  copy(state, `${pristine}.new`);
  renameSync(`${pristine}.new`, pristine);
}

export async function startGateway(env = {}, [command, ...args] = [process.execPath, program]) {
  console.error("Starting the gateway");
  // It looks for a newer Codex plugin. If npm's cache says that there is none, it refuses the one that it has.
  const offline = { npm_config_cache: join(dir, "tmp", "npm") };
  const gateway = spawn(command, [...args, "gateway", "run"], {
    stdio: ["ignore", "pipe", "ignore"],
    env: { ...process.env, ...offline, ...env },
  });
  const exited = once(gateway, "exit");
  const stop = async () => (gateway.kill(), void (await exited));
  try {
    await new Promise((resolve, reject) => {
      createInterface(gateway.stdout!).on("line", (line) => line.includes("[gateway] ready") && resolve(line));
      void exited.then(() => reject(new Error(`The gateway ended. See ${join(dir, "openclaw.log")}.`)));
    });
    const client = await connect(GATEWAY.port, GATEWAY.token);
    return { ...client, [Symbol.asyncDispose]: () => (client.close(), stop()) };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Waits until every engine that was made has been disposed of, and no call has come for a while. */
export async function settled() {
  const log = join(dir, "calls.jsonl");
  const size = () => statSync(log, { throwIfNoEntry: false })?.size ?? 0;
  const count = (name: string) => (size() > 0 ? readFileSync(log, "utf8").split(`{"name":"${name}"`).length : 0);
  for (let last = -1, patience = 20; last !== size() || (count("factory") > count("dispose") && patience-- > 0);) {
    last = size();
    await delay(QUIET_MS);
  }
}

execFileSync("ip", ["link", "set", "lo", "up"]);
if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("This must run with no network but loopback");
writeFiles(dir, { "workspace/notes.md": "NOTES", "orders.json": {} });
