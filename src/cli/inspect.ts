import { inspect, type InspectOptions } from "../lifecycle/app/commands/inspect.ts";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { catchInterruption, EXIT, print, printJson, type OutputFlags } from "./terminal.ts";

export type InspectFlags = InspectOptions & OutputFlags & { verbose?: boolean };

export async function inspectCommand(path: string, flags: InspectFlags): Promise<number> {
  const { status, report } = await inspect(path, flags, { home: defaultHome(), signal: catchInterruption() });
  if (flags.json) printJson(report);
  else print((await import("./inspect-text.ts")).describeInspection(status, report, flags.verbose));
  return EXIT.ok;
}
