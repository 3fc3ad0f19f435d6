import { defineConfig } from "vitest/config";

export default defineConfig({
  // OpenClaw supplies its SDK at run time. In a test, the kit stands in for it.
  resolve: { alias: [{ find: /^openclaw\/plugin-sdk.*/, replacement: "turnscope-kit/sdk" }] },
  test: { testTimeout: 30_000 },
});
