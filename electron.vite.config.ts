import react from "@vitejs/plugin-react";
import { defineConfig } from "electron-vite";

const NODE_ENTRIES = [
  "src/main/index.ts",
  "src/cli/index.ts",
  "src/lifecycle/index.ts",
  "src/lifecycle/recording/worker.ts",
  "src/lifecycle/offline-model/server.ts",
  "src/lifecycle/harness/codex/hooks/command.ts",
  "src/lifecycle/plugins/child/main.ts",
  "src/lifecycle/plugins/child/watchdog.ts",
];

export default defineConfig({
  main: {
    build: {
      rolldownOptions: {
        input: NODE_ENTRIES,
        preserveEntrySignatures: "strict",
        // With the source's layout kept, a worker is found the same way in tests and in the build.
        output: { preserveModules: true, preserveModulesRoot: "src", entryFileNames: "[name].js" },
      },
    },
  },
  preload: {
    // A sandboxed preload can neither be an ES module nor require packages.
    build: { externalizeDeps: false, rolldownOptions: { output: { format: "cjs" } } },
  },
  renderer: { plugins: [react()], build: { minify: true } },
});
