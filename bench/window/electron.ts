import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "vite";

const TIMEOUT_MS = 120_000;

export interface Probed {
  /** What the script returned. */
  value: number;
  /** From the spawn to the end of the script. */
  ms: number;
  /** PSS, of all of Electron's processes. */
  megabytes: number;
  /** In milliseconds, while the script in the variable WATCHED ran. */
  longestTasks?: { inPage: number; inMain: number };
}

/** Launches an Electron app and runs `script` in its page, with the helpers of probe.cjs. */
export async function probe(app: string, script: string, variables: object = {}): Promise<Probed> {
  const electron = createRequire(import.meta.url)("electron") as string;
  const args = ["--no-sandbox", "-r", join(import.meta.dirname, "probe.cjs"), app];
  const options = { env: { ...process.env, ...variables, PROBE: script }, timeout: TIMEOUT_MS };
  const startedAt = Date.now();
  const { stdout, stderr } = await promisify(execFile)(electron, args, options);
  if (!stdout.includes("{")) throw new Error(stderr);
  const found = JSON.parse(stdout) as Probed & { endedAt: number };
  return { ...found, ms: found.endedAt - startedAt };
}

/** The baseline: a sandboxed window of the same size, in which React renders one element. */
export async function buildEmptyApp(root: string): Promise<string> {
  const files = {
    "package.json": '{ "main": "main.cjs" }',
    "index.html": '<div id="root"></div><script type="module" src="./page.js"></script>',
    "page.js": `import { createElement } from "react";
      import { createRoot } from "react-dom/client";
      createRoot(document.getElementById("root")).render(createElement("main", null, "Empty"));`,
    "main.cjs": `const { app, BrowserWindow } = require("electron");
      app.setPath("userData", __dirname + "/data");
      app.whenReady().then(() => new BrowserWindow({ width: 1440, height: 920 }).loadFile("dist/index.html"));`,
  };
  mkdirSync(root);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  await build({ root, base: "./", logLevel: "error", configFile: false });
  return root;
}
