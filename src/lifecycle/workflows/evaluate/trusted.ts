import type { Setup } from "../../domain/settings/setup.ts";
import { declaredPlugins } from "../../runtime/plugins/declared.ts";
import type { PluginPolicy } from "../../runtime/plugins/plugin-host.ts";

/** The entries of the plugins that these set-ups may run. A worker cannot ask, so the user is asked beforehand. */
export async function trustedIn(setups: Setup[], { confirmPlugin }: PluginPolicy): Promise<string[]> {
  const answers = new Map<string, boolean>();
  for (const setup of setups) {
    for (const { source } of await declaredPlugins(setup))
      if (source && !answers.has(source.entry)) answers.set(source.entry, (await confirmPlugin?.(source)) ?? true);
  }
  return [...answers.keys()].filter((entry) => answers.get(entry));
}
