import { homedir } from "node:os";
import { readPluginSource } from "../formats/plugin/source.ts";
import type { Application } from "./application.ts";
import { initEngine } from "./commands/init.ts";

/** Writes a new engine and starts a session on it. Its code is Turnscope's own, so nobody is asked whether it may run. */
export async function startNewEngine(application: Application, folder: string): Promise<void> {
  const { dir } = await initEngine(folder, homedir());
  const { entry } = await readPluginSource(dir);
  const { preferences } = application;
  await preferences.update({ trustedPlugins: [...new Set([...preferences.values.trustedPlugins, entry])] });
  await application.startSession({ engine: dir, host: "auto", projection: "auto" });
}
