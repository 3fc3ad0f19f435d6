import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../support/installation.ts";
import { readScenario, type Scenario } from "./scenario.ts";

/** The scenarios made for comparing. The first is the default. */
export const COMPARISON_SCENARIOS = ["coding-task", "long-chat", "japanese"] as const;

/** Reads a scenario file or, where there is none of that name, a bundled one. */
export function findScenario(name: string): Promise<Scenario> {
  const isBundled = name === "demo" || COMPARISON_SCENARIOS.some((bundled) => bundled === name);
  return isBundled && !existsSync(name) ? bundledScenario(name) : readScenario(name);
}

export function bundledScenario(name: string): Promise<Scenario> {
  return readScenario(join(ROOT, "examples", "scenarios", `${name}.json5`));
}
