import { rename } from "node:fs/promises";
import { join } from "node:path";
import type { ViewLink } from "../../domain/views/link.ts";
import type { FileRequest } from "../../formats/index/status.ts";
import type { Surroundings } from "./evaluate.ts";
import { termsOf } from "./jobs.ts";
import { KeptEvaluations, type MissRef } from "./kept.ts";
import { Lanes } from "./lanes.ts";
import { newSpendingCounter } from "./summaries/spending.ts";
import { trustedIn } from "./trusted.ts";

const NAME_CHARS = 80;

/**
 * An evaluation records no steps, so the one that lost a fact is played again, into a recording beside the result.
 * Summaries come from the cache, and nothing is paid for. Undefined if it was cancelled.
 */
export async function recordMiss(
  ref: MissRef,
  around: Omit<Surroundings, "allow">,
): Promise<{ file: FileRequest; place: ViewLink } | undefined> {
  const { home, signal, startLane } = around;
  const kept = new KeptEvaluations(home);
  const { evaluation, miss, file } = kept.missOf(ref);
  const { runs, sessions, pricing } = evaluation;
  const { session, lost } = miss;
  const recipe = kept.recipeOf(ref.id, ref.run);
  const trusted = await trustedIn([recipe.setup], around);
  const label = runs[ref.run]?.label.replace(/[^\w,= -]+/g, "-").slice(-NAME_CHARS);
  const of = sessions.length > 1 ? ` of session ${session + 1}` : "";
  const path = join(kept.dirOf(ref.id), `${label}, up to turn ${lost.turn}${of}.turnscope`);

  await using lanes = new Lanes(home, signal, startLane);
  let place: ViewLink | undefined;
  const playing = lanes.run([join(lanes.scratch, "recording.sqlite")], async (lane, draft) => {
    // A session that has gone on since still begins with the same turns.
    const terms = termsOf(recipe.setup, await lane.read(file), { ...recipe.footing, pricing });
    const link = await lane.record(
      { ...recipe, ...terms, session, trusted, spendingCounter: newSpendingCounter() },
      miss,
      draft,
    );
    await rename(draft, path);
    place = link;
  });
  await playing.catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  return place && { file: { path }, place };
}
