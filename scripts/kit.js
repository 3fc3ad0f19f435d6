import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "vite";
import { inRoot, run } from "./setup/shell.js";

// Packs out/turnscope-kit.tgz from the app's own source and from the declarations in out/types. It has no dependencies.

const STAGE = inRoot("out", "kit");
const ENTRIES = {
  index: "src/kit/index.ts",
  sdk: "src/lifecycle/runtime/plugins/child/sdk.ts",
  worker: "src/lifecycle/analysis/worker/worker.ts",
};
/** The app loads these when it meets a real model or a watched folder. A test has neither. */
const NEVER_LOADED = ["@anthropic-ai/sdk", "@google/genai", "chokidar", "ollama", "openai"];

/** What the app loads late through `createRequire` is bundled, and still loaded late, once it is a plain `require`. */
const bundleLateRequires = {
  name: "bundle-late-requires",
  transform: (code) =>
    code.includes("createRequire(") ? code.replaceAll('createRequire(import.meta.url)("', 'require("') : undefined,
};

/** Copies a declaration file and all that it imports. */
function copyTypes(source, copied = new Set()) {
  const file = source.replace(/\.ts$/, ".d.ts");
  if (copied.has(file)) return;
  copied.add(file);
  const from = inRoot("out", "types", file);
  cpSync(from, join(STAGE, "types", file));
  for (const [, specifier] of readFileSync(from, "utf8").matchAll(/(?:from |import\()"([^"]+)"/g)) {
    if (!specifier.startsWith(".")) throw new Error(`${file} needs ${specifier}, which the kit does not bring`);
    copyTypes(join(dirname(file), specifier), copied);
  }
}

await build({
  configFile: false,
  logLevel: "warn",
  plugins: [bundleLateRequires],
  ssr: { noExternal: true, external: NEVER_LOADED },
  build: {
    ssr: true,
    target: "node24",
    outDir: STAGE,
    license: { fileName: "LICENSES-BUNDLED.md" },
    rolldownOptions: { input: ENTRIES, output: { chunkFileNames: "[name]-[hash].js", comments: { jsdoc: false } } },
  },
});
for (const entry of [ENTRIES.index, ENTRIES.sdk]) copyTypes(entry);
cpSync(inRoot("kit"), STAGE, { recursive: true });
cpSync(inRoot("LICENSE"), join(STAGE, "LICENSE"));
cpSync(inRoot("docs", "kit.md"), join(STAGE, "README.md"));

const readJson = (...path) => JSON.parse(readFileSync(inRoot(...path), "utf8"));
const { version } = readJson("package.json");
writeFileSync(join(STAGE, "package.json"), JSON.stringify({ ...readJson("kit", "package.json"), version }, null, 2));
run("npm", ["pack", "--loglevel=error", "--no-dry-run", "--pack-destination", "out", "./out/kit"], {
  stdio: ["ignore", "ignore", 2],
});
renameSync(inRoot("out", `turnscope-kit-${version}.tgz`), inRoot("out", "turnscope-kit.tgz"));
rmSync(STAGE, { recursive: true });
