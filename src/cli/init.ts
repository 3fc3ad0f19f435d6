import { initEngine } from "../lifecycle/app/commands/init.ts";
import { indented, tableOf } from "./layout.ts";
import { EXIT, print, printJson, type OutputFlags } from "./terminal.ts";

const NEXT = [
  ["turnscope --engine .", "step through it in the window"],
  ["turnscope check .", "put it through the conformance cases"],
  ["npm install && npm test", "check its types and run its tests, on Node 24"],
];

export async function initCommand(dir: string, { json }: OutputFlags): Promise<number> {
  const report = await initEngine(dir, process.cwd());
  const next = tableOf(NEXT).map(indented);
  if (json) printJson(report);
  else
    print(
      [`Wrote the engine ${report.id} to ${report.dir}. Read its index.ts, and in that folder:`, "", ...next].join(
        "\n",
      ),
    );
  return EXIT.ok;
}
