import { isRecord } from "../../support/values.ts";
import type { Setup } from "./setup.ts";

/** Key by key, at every depth. A list is replaced whole. */
function merged(under: unknown, over: unknown): unknown {
  if (!isRecord(under) || !isRecord(over)) return over === undefined ? under : over;
  const keys = new Set([...Object.keys(under), ...Object.keys(over)]);
  return Object.fromEntries([...keys].map((key) => [key, merged(under[key], over[key])]));
}

/** Each layer's settings over those before it. One that names a key of a plugin's or of Codex's config keeps the rest. */
export function layered(...layers: Partial<Setup>[]): Partial<Setup> {
  const setup: Record<string, unknown> = {};
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer)))
    setup[key] = key === "plugins" || key === "codexConfig" ? merged(setup[key], value) : value;
  return setup;
}
