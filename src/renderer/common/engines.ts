import { distinctEndings } from "../files/paths.ts";
import { useStore } from "../store.ts";

const BUILT_IN = ["legacy", "sliding-window", "summarizing"];

/** A plugin's path, up to its folder. */
const folderOf = (engine: string): string =>
  engine.replace(/(?:[\\/](?:src|dist|(?:index|plugin)\.\w+)?)+$/, "") || engine;

/** A plugin's path, shortened to its folder. */
export const engineName = (engine: string): string => folderOf(engine).split(/[\\/]/).at(-1) ?? engine;

/** The built-in engines, the plugins of the session on show and those used lately, each with a name of its own. */
export function useEngines(...more: string[]): { options: string[]; nameOf(engine: string): string } {
  const { current, recentPlugins = [] } = useStore((state) => state.app) ?? {};
  const own = current ? [current.setup.engine, ...current.setup.pluginPaths] : [];
  const options = [...new Set([...BUILT_IN, ...recentPlugins, ...own, ...more])];
  const names = distinctEndings(options.map(folderOf));
  return { options, nameOf: (engine) => names[options.indexOf(engine)] ?? engine };
}
