import { describePricing, type Pricing } from "../../../domain/pricing.ts";
import { isOffline } from "../../../domain/settings/choices.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import type { ReadSession } from "../lane.ts";
import { isScored, type EvaluatedRun } from "../report.ts";
import { sharesOf } from "./scores.ts";

const FEW_TURNS = 10;

interface Circumstances {
  runs: EvaluatedRun[];
  sessions: ReadSession[];
  setup: Setup;
  pricing: Pricing;
  /** The pins and expected answers that no session holds. */
  neverSaid: string[];
}

export function notesOn({ runs, sessions, setup, pricing, neverSaid }: Circumstances): string[] {
  const scored = runs.filter(isScored);
  const samples = sharesOf(scored[0]?.turns ?? []).length;
  const isRoomy = samples > 0 && scored.every(({ beyondTail }) => beyondTail.needed === 0);
  const unless = sessions.some(({ hasMasks }) => hasMasks) ? ", unless as a credential that was stored masked" : "";
  return [
    "Sizes and costs are modelled: the engines really ran, but Codex did not, and replies came from the session.",
    "Recall measures names at hand, not understanding: the share of the earlier paths, identifiers, URLs and commands in each turn's prompt, replies and tool calls that the request held. A bare list of names would score well.",
    describePricing(pricing),
    scored.some(({ isOursAlone }) => isOursAlone) &&
      "OpenClaw has no structured projection, so those figures cannot be had there.",
    isOffline(setup.modelSource) &&
      "The offline model summarizes by picking sentences. A real model's summaries keep other things, and cost more.",
    samples > 0 && samples < FEW_TURNS && `Only ${samples} of the turns needed an earlier name, so recall is rough.`,
    isRoomy && "Nothing that was needed left any set-up's context. A smaller budget would tell them apart.",
    ...(scored.length > 0 ? neverSaid : []).map(
      (text) => `"${text}" was left out, since no session holds it${unless}.`,
    ),
    ...sessions.flatMap(({ title, warnings }) => warnings.map((warning) => `${title}: ${warning}`)),
  ].filter((note) => note !== false);
}
