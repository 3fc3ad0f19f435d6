import { existsSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { readVersioned } from "../../support/json-files.ts";
import { KeptEvaluations } from "../evaluate/kept.ts";
import type { Comparison } from "./compare.ts";
import { evaluationOf } from "./scoring.ts";
const storedShape = z.object({
  comparison: z.looseObject({ scenario: z.string(), runs: z.array(z.looseObject({ sessionId: z.string() })) }),
});

/** Moves a home's `comparison.json` into the list of results. One that cannot be read stays where it is. */
export async function upgradeComparison(home: string): Promise<void> {
  const file = join(home, "comparison.json");
  if (!existsSync(file)) return;
  const { comparison } = readVersioned(file, 1, storedShape, "JSON");
  await new KeptEvaluations(home).keep(evaluationOf(comparison as unknown as Comparison, statSync(file).mtime));
  await rm(file);
}
