import { execFileSync, fork, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "vitest";
import { placesIn } from "../../../src/lifecycle/formats/spool/records.ts";
import { ROOT, writeFiles } from "../../support/folders.ts";

const limitFiles = ({ pid }: ChildProcess, bytes: number | "unlimited") =>
  execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);

async function kill(child: ChildProcess, signal: NodeJS.Signals = "SIGKILL") {
  if (child.exitCode === null && child.kill(signal)) await once(child, "exit");
}

/** A gateway with the recorder, and `turnscope watch` on it. */
export class WatchRig {
  readonly home: string;
  readonly state: string;
  /** By every watch that has run. */
  readonly printed: any[] = [];
  gateway!: ChildProcess;
  watch!: ChildProcess;

  constructor(home: string) {
    [this.home, this.state] = [home, join(home, "state")];
    writeFiles(this.state, { "openclaw.json": {} });
    this.startGateway();
  }

  startGateway() {
    this.gateway = fork(join(import.meta.dirname, "gateway.ts"), [this.state], { execArgv: ["--no-warnings"] });
  }

  async startWatch() {
    const args = [join(ROOT, "bin", "turnscope.js"), "watch", this.state, "--json"];
    this.watch = spawn(process.execPath, args, {
      env: { ...process.env, TURNSCOPE_HOME: this.home },
      stdio: ["ignore", "pipe", 2],
    });
    await once(
      createInterface(this.watch.stdout!).on("line", (line) => this.printed.push(JSON.parse(line))),
      "line",
    );
  }

  /** Starts a turn and resolves while the model has it. Without a prompt, lets that turn end. */
  async tell(prompt?: string) {
    this.gateway.send({ prompt });
    await once(this.gateway, "message");
  }

  async [Symbol.asyncDispose]() {
    await Promise.all([kill(this.gateway), kill(this.watch, "SIGTERM")]);
  }
}

/** Each strikes during a turn, and sees that turn to whatever end it has. */
export const WATCH_FAULTS: Record<string, (rig: WatchRig) => Promise<void>> = {
  async "kill the gateway"(rig) {
    await kill(rig.gateway);
    rig.startGateway();
  },
  async "kill the watch"(rig) {
    await kill(rig.watch);
    await rig.startWatch();
    await rig.tell();
  },
  async "fill the recorder's disk"(rig) {
    limitFiles(rig.gateway, 900_000);
    await rig.tell();
    await rig.tell("[on a full disk]").then(() => rig.tell());
    limitFiles(rig.gateway, "unlimited");
  },
  async "fill the watch's disk"(rig) {
    limitFiles(rig.watch, 0);
    await rig.tell();
    await expect.poll(() => rig.printed.findLast(({ type }) => type === "problem")?.reason).toContain("EFBIG");
    limitFiles(rig.watch, "unlimited");
  },
  async "remove the spool"(rig) {
    rmSync(placesIn(rig.state).spool, { recursive: true });
    await rig.tell();
  },
};
