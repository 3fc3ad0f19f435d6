import { MissingEntryError, readPluginSource, type PluginSource } from "../formats/plugin/source.ts";
import { messageOf } from "../support/errors.ts";
import { resolvePath } from "../support/files.ts";

/** `candidates` are files that may be the missing entry. */
export type PluginDescription = { source: PluginSource } | { problem: string; candidates: string[] };

/** What is at a path that the user typed. None of its code runs. */
export async function describePlugin(path: string): Promise<PluginDescription> {
  try {
    return { source: await readPluginSource(resolvePath(path, process.cwd())) };
  } catch (error) {
    return { problem: messageOf(error), candidates: error instanceof MissingEntryError ? error.candidates : [] };
  }
}
