import { checkInstallation, type Machine } from "../lifecycle/app/commands/doctor.ts";
import { wholeSetupFromFlags, type SetupFlags } from "../lifecycle/app/commands/setup-flags.ts";
import { EXIT, print, printJson, type OutputFlags } from "./terminal.ts";
import { withManager } from "./with-manager.ts";

export type DoctorFlags = SetupFlags & OutputFlags;

export async function doctorCommand(flags: DoctorFlags, machine: Machine): Promise<number> {
  const setup = await wholeSetupFromFlags(flags);
  return withManager(async (manager) => {
    const report = await checkInstallation(manager, setup, machine, ({ name, status, detail }) => {
      if (!flags.json) print(`${status.padEnd(8)}${name}: ${detail}`);
    });
    if (flags.json) printJson(report);
    else print(`\nData is stored in ${report.home}`);
    return report.ok ? EXIT.ok : EXIT.failed;
  });
}
