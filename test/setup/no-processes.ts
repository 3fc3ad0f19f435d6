import childProcess from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import workerThreads from "node:worker_threads";
import { afterAll, afterEach } from "vitest";

// Fails a unit test that starts a process or a worker, even if the code under test catches the refusal.

const refusals: Error[] = [];

function refuse(): never {
  const refusal = new Error(
    "A *.unit.test.ts file may start no process or worker. Move this test to a *.test.ts file.",
  );
  refusals.push(refusal);
  throw refusal;
}

export function reportRefusals() {
  const [first] = refusals.splice(0);
  if (first) throw first;
}

// `spawn`, `fork`, `exec` and `execFile` all end in this method.
Object.assign(childProcess.ChildProcess.prototype, { spawn: refuse });
Object.assign(childProcess, { spawnSync: refuse, execSync: refuse, execFileSync: refuse });
Object.assign(workerThreads, { Worker: refuse });
syncBuiltinESMExports();

afterEach(reportRefusals);
afterAll(reportRefusals);
