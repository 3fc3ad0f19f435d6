import react from "@vitejs/plugin-react";
import { defineConfig } from "electron-vite";
import { build, type Plugin } from "vite";
import manifest from "./package.json" with { type: "json" };

/** Everything that Node runs besides the main process. In `out/main`, each is where `siblingModule` looks for it. */
const PROGRAMS = {
  cli: "src/cli/index.ts",
  library: "src/lifecycle/app/index.ts",
  worker: "src/lifecycle/analysis/worker/worker.ts",
  "scan-worker": "src/lifecycle/workflows/scan/scan-worker.ts",
  "watch-worker": "src/lifecycle/workflows/watch/watch-worker.ts",
  "evaluate-worker": "src/lifecycle/workflows/evaluate/evaluate-worker.ts",
  server: "src/lifecycle/runtime/offline-model/server.ts",
  command: "src/lifecycle/runtime/harness/codex/hooks/command.ts",
  "child/main": "src/lifecycle/runtime/plugins/child/main.ts",
  "child/watchdog": "src/lifecycle/runtime/plugins/child/watchdog.ts",
  recorder: "src/recorder/index.ts",
};
/** Every process loads these as it starts, which takes three times as long from their many files. */
const BUNDLED = [
  "@humanwhocodes/momoa",
  "commander",
  "diff",
  "file-type",
  "json5",
  "lru-cache",
  "vscode-jsonrpc",
  "write-file-atomic",
  "zod",
];
const EXTERNAL = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }).filter(
  (name) => !BUNDLED.includes(name),
);

const output = { entryFileNames: "[name].js", chunkFileNames: "[name]-[hash].js", comments: { jsdoc: false } };

/** One build for all would cut what they share into dozens of files, and each file slows every start. */
const programsApart: Plugin = {
  name: "programs-apart",
  async writeBundle({ dir: outDir }) {
    const builds = Object.entries(PROGRAMS).map(([name, entry]) =>
      build({
        configFile: false,
        logLevel: "warn",
        ssr: {
          noExternal: true,
          external: EXTERNAL,
        },
        build: {
          ssr: true,
          target: "node24",
          outDir,
          emptyOutDir: false,
          // What is not a dependency is bundled, and the command line has all of that.
          license: name === "cli" && { fileName: "LICENSES-BUNDLED.md" },
          rolldownOptions: {
            input: { [name]: entry },
            external: /^openclaw\//,
            preserveEntrySignatures: "allow-extension",
            output,
          },
        },
      }),
    );
    await Promise.all(builds);
  },
};

/** Hot reloading injects scripts and styles, which the page's policy forbids. A build keeps the policy. */
const withoutPolicy: Plugin = {
  name: "without-policy",
  apply: "serve",
  transformIndexHtml: (html) => html.replace(/<meta\s+http-equiv[^>]*>/, ""),
};

export default defineConfig({
  main: {
    plugins: [programsApart],
    build: {
      externalizeDeps: { include: EXTERNAL, exclude: BUNDLED },
      rolldownOptions: { input: { main: "src/main/index.ts" }, output },
    },
  },
  preload: {
    // A sandboxed preload can neither be an ES module nor require packages.
    build: { externalizeDeps: false, rolldownOptions: { output: { format: "cjs" } } },
  },
  renderer: { plugins: [react(), withoutPolicy], build: { minify: true } },
});
