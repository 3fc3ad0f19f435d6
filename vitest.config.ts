import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 90_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000 } },
    maxWorkers: 2,
    unstubEnvs: true,
    // The exported page embeds its styles, which vitest would otherwise blank out.
    css: true,
  },
});
