import { z } from "zod";
import type { PluginDescription } from "../../lifecycle/app/describe-plugin.ts";
import type { Preview } from "../../lifecycle/app/previews.ts";
import { PAUSABLE_STEPS } from "../../lifecycle/domain/settings/choices.ts";
import { assemblyEditShape } from "../../lifecycle/domain/turn/assembly-edit.ts";
import type { Diff } from "../../lifecycle/support/diff.ts";
import { change, ofSession, sessionId } from "./shapes.ts";

const departure = z.object({ sessionId, at: z.int().optional(), change, prompt: z.string() });

export const workbenchRequests = {
  newEngine: z.object({ dir: z.string() }),
  describePlugin: z.object({ path: z.string().min(1) }),
  reloadPlugins: ofSession,
  answerTrust: z.object({ allow: z.boolean() }),
  setBreakpoints: z.object({ breakpoints: z.array(z.enum([...PAUSABLE_STEPS, "error"])) }),
  resume: z.object({
    sessionId,
    how: z.enum(["continue", "step"]),
    /** The step that the user saw held. */
    spanId: z.int(),
    edit: assemblyEditShape.optional(),
  }),
  preview: departure,
  goOn: departure.extend({ pauseAfter: z.enum(PAUSABLE_STEPS).optional() }),
  replayDiffs: ofSession,
};

export interface WorkbenchResponses {
  describePlugin: PluginDescription;
  preview: Preview;
  replayDiffs: { turn: number; diff?: Diff }[];
}
