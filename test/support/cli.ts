import { execFile } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "./folders.ts";

/** Runs the built command line, as a user would. */
export function turnscope(home: string, args: string[], env: object = {}) {
  const options = { cwd: home, env: { ...process.env, TURNSCOPE_HOME: home, ...env }, maxBuffer: Infinity };
  return new Promise<{ status: unknown; stdout: string; stderr: string; json: any }>((resolve) => {
    execFile(process.execPath, [join(ROOT, "bin", "turnscope.js"), ...args], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr, json: args.includes("--json") && JSON.parse(stdout) }),
    ).stdin?.end();
  });
}
