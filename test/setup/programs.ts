import { join } from "node:path";
import { beforeEach, vi } from "vitest";
import { ROOT } from "../support/folders.ts";
import { workers } from "./worker-pool.ts";

// Starting the library's workers and child processes from source would cost more than most tests do themselves.

vi.mock(import("../../src/lifecycle/support/spawn.ts"), async (importOriginal) => {
  const spawn = await importOriginal();
  return {
    ...spawn,
    siblingModule: (_from, name) => join(ROOT, "out", "main", `${name}.js`),
    startWorker: (file) => workers.lend(file, spawn.startWorker),
  };
});

// Only between tests: one that restarts Turnscope must not get the same worker back.
beforeEach(() => workers.recycle());
