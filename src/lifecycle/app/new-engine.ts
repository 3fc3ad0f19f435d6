import { homedir } from "node:os";
import { readPluginSource } from "../formats/plugin/source.ts";
import { initEngine } from "./commands/init.ts";
import { Page } from "./page.ts";

/** Writes a new engine and starts a session on it. Its code is Turnscope's own, so nobody is asked whether it may run. */
export async function startNewEngine(page: Page, folder: string): Promise<void> {
  const { dir } = await initEngine(folder, homedir());
  const { entry } = await readPluginSource(dir);
  const { preferences } = page.app;
  await preferences.update({ trustedPlugins: [...new Set([...preferences.values.trustedPlugins, entry])] });
  await page.startSession({ engine: dir, host: "auto", projection: "auto" });
}
