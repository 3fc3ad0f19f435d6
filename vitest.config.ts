import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Left until last, the longest file would run with a core idle. */
class RulesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isRules = ({ moduleId }: TestSpecification): number => Number(moduleId.endsWith("rules.test.ts"));
    return (await super.sort(files)).toSorted((a, b) => isRules(b) - isRules(a));
  }
}

// Each test starts workers and processes, which would all compile the same source again.
process.env.NODE_COMPILE_CACHE ??= join(import.meta.dirname, "node_modules", ".cache", "compiled");

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 90_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000 } },
    maxWorkers: 3,
    sequence: { sequencer: RulesFirst },
    unstubEnvs: true,
    // The exported page embeds its styles, which vitest would otherwise blank out.
    css: true,
  },
});
