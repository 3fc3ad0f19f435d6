import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from "vscode-jsonrpc/node";
import { remote } from "../../../src/lifecycle/support/rpc.ts";
import type { App } from "./app.ts";

/** A small file system that may really be filled. Without one, a limit on file size makes every write fail. */
export const SMALL_DISK = process.env.FAULT_DISK;

function launch(home: string) {
  const child = fork(join(import.meta.dirname, "app.ts"), [home], { execArgv: ["--no-warnings"], stdio: "pipe" });
  child.stderr!.pipe(process.stderr);
  const connection = createMessageConnection(new IPCMessageReader(child), new IPCMessageWriter(child));
  connection.listen();
  return { child, api: remote<App>(connection), ended: once(child, "exit").then(() => connection.dispose()) };
}

/** Those that work inside `home`, and have `named` in their command line. */
export function processesIn(home: string, named = "") {
  const isOurs = (pid: string) => {
    try {
      const inHome = readlinkSync(`/proc/${pid}/cwd`).startsWith(`${home}/`);
      return inHome && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(named);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && isOurs(name))
    .map(Number);
}

/** The app under test, with the means to harm it. Only processes that work inside `home` are touched. */
export class Rig {
  readonly home: string;
  #running: ReturnType<typeof launch>;

  constructor(home: string) {
    this.home = home;
    this.#running = launch(home);
  }

  get app() {
    return this.#running.api;
  }

  /** Codex and the plugins, whether or not their parent is still there. */
  processes(named = "") {
    return processesIn(this.home, named);
  }

  kill(named: string) {
    const victims = this.processes(named);
    if (victims.length === 0) throw new Error(`No ${named} is running`);
    for (const pid of victims) process.kill(pid, "SIGKILL");
  }

  async killApp() {
    this.#running.child.kill("SIGKILL");
    await this.#running.ended;
  }

  relaunch() {
    this.#running = launch(this.home);
  }

  fillDisk() {
    if (!SMALL_DISK) return this.#limitFiles("0");
    try {
      for (;;) appendFileSync(join(this.home, "filler"), Buffer.alloc(2 ** 20));
    } catch (error: any) {
      if (error.code !== "ENOSPC") throw error;
    }
  }

  freeDisk() {
    if (SMALL_DISK) rmSync(join(this.home, "filler"));
    else this.#limitFiles("unlimited");
  }

  async close() {
    if (this.#running.child.connected) this.#running.child.disconnect();
    await this.#running.ended;
  }

  #limitFiles(bytes: string) {
    execFileSync("prlimit", [`--pid=${this.#running.child.pid}`, `--fsize=${bytes}:`]);
  }
}
