import { join } from "node:path";
import { defineConfig } from "vitest/config";

const UNIT_TESTS = "test/**/*.unit.test.ts";

// The tests start many workers and processes, which would all compile the same code again.
process.env.NODE_COMPILE_CACHE ??= join(import.meta.dirname, "node_modules", ".cache", "compiled");

// What the code marks as immutable is frozen, so that a change to it throws.
process.env.TURNSCOPE_FREEZE = "1";

export default defineConfig({
  test: {
    expect: { requireAssertions: true, poll: { timeout: 20_000 } },
    testTimeout: 90_000,
    maxWorkers: 3,
    // Loading the library and the tokenizer anew for each file would take a fifth of the run.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    // The exported page embeds its styles, which vitest would otherwise blank out.
    css: true,
    projects: [
      {
        extends: true,
        test: { name: "unit", include: [UNIT_TESTS], setupFiles: ["test/setup/no-processes.ts"] },
      },
      {
        extends: true,
        test: {
          name: "processes",
          include: ["test/**/*.test.ts"],
          exclude: [UNIT_TESTS],
          globalSetup: ["test/setup/build.ts"],
          setupFiles: ["test/setup/programs.ts"],
        },
      },
    ],
  },
});
