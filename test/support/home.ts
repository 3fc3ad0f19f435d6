import { rmSync } from "node:fs";
import { test as base } from "vitest";
import { newFolder } from "./folders.ts";

/** For tests that need an empty folder and no process. */
export const test = base.extend<{ home: string }>({
  async home({ task: _task }, provide) {
    const home = newFolder();
    await provide(home);
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  },
});
