import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Left until last, the longest file would run with the other core idle. */
class RulesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isRules = ({ moduleId }: TestSpecification): number => Number(moduleId.endsWith("rules.test.ts"));
    return (await super.sort(files)).toSorted((a, b) => isRules(b) - isRules(a));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 90_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000 } },
    maxWorkers: 2,
    sequence: { sequencer: RulesFirst },
    unstubEnvs: true,
    // The exported page embeds its styles, which vitest would otherwise blank out.
    css: true,
  },
});
