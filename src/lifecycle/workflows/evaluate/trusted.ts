import type { Setup } from "../../domain/settings/setup.ts";
import { declaredPlugins } from "../../runtime/plugins/declared.ts";
import type { PluginPolicy } from "../../runtime/plugins/plugin-host.ts";
import type { Candidate } from "./sweep.ts";

/** The entries of the plugins that these set-ups may run. A worker cannot ask, so the user is asked beforehand. */
export async function trustedIn(setups: Setup[], { confirmPlugin }: PluginPolicy): Promise<string[]> {
  const answers = new Map<string, boolean>();
  for (const setup of setups) {
    for (const { source } of await declaredPlugins(setup))
      if (source && !answers.has(source.entry)) answers.set(source.entry, (await confirmPlugin?.(source)) ?? true);
  }
  return [...answers.keys()].filter((entry) => answers.get(entry));
}

/** Leaves out a gateway's engines that the user neither `named` nor agrees to. One that was named and is then refused fails. */
export async function admitted(
  offered: Candidate[],
  named: string[] | undefined,
  { confirmPlugin, confirmFound = confirmPlugin }: PluginPolicy & { confirmFound?: PluginPolicy["confirmPlugin"] },
): Promise<{ candidates: Candidate[]; trusted: string[]; declined: string[] }> {
  const isFound = ({ setup, plugin }: Candidate): boolean =>
    named !== undefined && plugin !== undefined && !named.includes(setup.engine) && !named.includes(plugin.id);
  const setupsOf = (some: Candidate[]): Setup[] => some.map(({ setup }) => setup);
  const { found = [], given = [] } = Object.groupBy(offered, (each) => (isFound(each) ? "found" : "given"));
  const ofGiven = await trustedIn(setupsOf(given), { confirmPlugin });
  const unasked = found.filter(({ plugin }) => !ofGiven.includes(plugin?.entry ?? ""));
  const trusted = [...ofGiven, ...(await trustedIn(setupsOf(unasked), { confirmPlugin: confirmFound }))];
  const refused = found.filter(({ plugin }) => !trusted.includes(plugin?.entry ?? ""));
  const declined = [...new Set(refused.flatMap(({ plugin }) => plugin?.id ?? []))];
  return { candidates: offered.filter((each) => !refused.includes(each)), trusted, declined };
}
