import react from "@vitejs/plugin-react";
import { defineConfig } from "electron-vite";
import type { Plugin } from "vite";

/** The shared code ends up in `out/main` itself, so that is where `siblingModule` looks for a worker or a child. */
const NODE_ENTRIES = {
  "main/index": "src/main/index.ts",
  "cli/index": "src/cli/index.ts",
  "lifecycle/index": "src/lifecycle/index.ts",
  worker: "src/lifecycle/recording/worker.ts",
  server: "src/lifecycle/offline-model/server.ts",
  command: "src/lifecycle/harness/codex/hooks/command.ts",
  "child/main": "src/lifecycle/plugins/child/main.ts",
  "child/watchdog": "src/lifecycle/plugins/child/watchdog.ts",
};
/** Every process loads these as it starts, which takes three times as long from their many files. */
const BUNDLED = ["chokidar", "commander", "diff", "json5", "lru-cache", "vscode-jsonrpc", "write-file-atomic", "zod"];

/** Hot reloading injects scripts and styles, which the page's policy forbids. A build keeps the policy. */
const withoutPolicy: Plugin = {
  name: "without-policy",
  apply: "serve",
  transformIndexHtml: (html) => html.replace(/<meta\s+http-equiv[^>]*>/, ""),
};

export default defineConfig({
  main: {
    build: {
      externalizeDeps: { exclude: BUNDLED },
      rolldownOptions: {
        input: NODE_ENTRIES,
        preserveEntrySignatures: "strict",
        output: { entryFileNames: "[name].js", chunkFileNames: "[name]-[hash].js" },
      },
    },
  },
  preload: {
    // A sandboxed preload can neither be an ES module nor require packages.
    build: { externalizeDeps: false, rolldownOptions: { output: { format: "cjs" } } },
  },
  renderer: { plugins: [react(), withoutPolicy], build: { minify: true } },
});
