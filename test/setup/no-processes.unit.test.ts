import { exec, execFile, execFileSync, execSync, fork, spawn, spawnSync } from "node:child_process";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { reportRefusals } from "./no-processes.ts";

const STARTS = { exec, execFile, execFileSync, execSync, fork, spawn, spawnSync, Worker: (path) => new Worker(path) };

test.for(Object.keys(STARTS))("%s is refused, and reported even if that is caught", (name) => {
  expect(() => STARTS[name]("./nothing")).toThrow("may start no process");
  expect(reportRefusals).toThrow("may start no process");
});
