import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";

const BUILT_IN = ["legacy", "sliding-window", "summarizing"];

/** The built-in engines and the plugins that the session knows of. */
export function engineChoices(status: SessionStatus | undefined): string[] {
  return [...new Set([...BUILT_IN, ...(status ? [status.setup.engine, ...status.setup.pluginPaths] : [])])];
}

/** A plugin's path, shortened to its folder. */
export function engineName(engine: string): string {
  const parts = engine.split(/[\\/]/);
  return parts.findLast((part) => !/^(?:src|dist|(?:index|plugin)\.\w+|)$/.test(part)) ?? engine;
}
