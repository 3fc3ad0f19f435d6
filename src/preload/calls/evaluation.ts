import { z } from "zod";
import type { EvaluationStatus } from "../../lifecycle/app/evaluations.ts";
import type { ScenarioChoice } from "../../lifecycle/app/scenario-choices.ts";
import { setupShape } from "../../lifecycle/domain/settings/setup.ts";
import type { ViewLink } from "../../lifecycle/domain/views/link.ts";
import type { Diff } from "../../lifecycle/support/diff.ts";
import type { Evaluation } from "../../lifecycle/workflows/evaluate/report.ts";
import { none } from "./shapes.ts";

const texts = z.array(z.string().min(1));
const id = z.string();
const place = z.int().min(0);

export const evaluationRequests = {
  evaluations: none,
  evaluation: z.object({ id }),
  scenarios: none,
  planChange: z.object({ id }),
  applyChange: none,
  evaluate: z.object({
    inputs: z.array(z.object({ path: z.string().min(1), session: z.string().optional() })),
    scenario: z.string().optional(),
    engines: texts,
    sweeps: texts,
    pins: texts,
    tokenBudget: setupShape.shape.tokenBudget,
    questionsFile: z.string().optional(),
    usesModel: z.boolean(),
  }),
  allowSpending: z.object({ limit: z.number().nonnegative().optional() }),
  cancelEvaluation: none,
  exportEvaluation: z.object({ id, format: z.enum(["html", "json"]) }),
  deleteEvaluation: z.object({ id }),
  openMiss: z.object({ id, run: place, miss: place, to: z.enum(["turn", "loss"]) }),
};

export interface EvaluationResponses {
  evaluations: EvaluationStatus;
  evaluation: Evaluation;
  scenarios: ScenarioChoice[];
  planChange: Diff;
  evaluate: string | undefined;
  openMiss: { sessionId: string; place: ViewLink } | undefined;
}
