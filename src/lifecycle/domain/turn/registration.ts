import type { CommandHelp } from "./commands.ts";

/** What a plugin registered when it was loaded. */
export interface Registration {
  engineIds: string[];
  hooks: string[];
  commands: CommandHelp[];
  services?: string[];
  inspectorUrl?: string;
  /** Its `register` returned a promise, which OpenClaw does not wait for. */
  asynchronous?: boolean;
}
