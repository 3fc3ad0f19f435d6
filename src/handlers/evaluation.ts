import { openMiss } from "../lifecycle/app/open-miss.ts";
import { OUTPUTS } from "../lifecycle/app/outputs.ts";
import { Page } from "../lifecycle/app/page.ts";
import { scenarioChoices } from "../lifecycle/app/scenario-choices.ts";
import type { evaluationRequests } from "../preload/calls/evaluation.ts";
import type { Handlers } from "../preload/contract.ts";
import { saveText, type FrontEnd } from "./front-end.ts";

export function evaluationHandlers(page: Page, frontEnd: FrontEnd): Handlers<typeof evaluationRequests> {
  const { evaluations } = page.app;
  return {
    evaluations: async () => evaluations.status(await page.shown()),
    evaluation: ({ id }) => evaluations.kept.read(id),
    scenarios: scenarioChoices,
    planChange: ({ id }) => evaluations.planChange(id),
    applyChange: () => evaluations.applyChange(),
    evaluate: async (form) => evaluations.run(form, await page.shown()),
    allowSpending: (allowance) => evaluations.answer(allowance),
    cancelEvaluation: () => evaluations.cancel(),
    deleteEvaluation: ({ id }) => evaluations.kept.delete(id),
    openMiss: ({ to, ...miss }) => openMiss(page, miss, to),
    async exportEvaluation({ id, format }) {
      const evaluation = evaluations.kept.read(id);
      const { evaluationPage } = await import("../report/page.tsx");
      const text = format === "html" ? evaluationPage(evaluation) : JSON.stringify(evaluation, undefined, 2);
      await saveText(frontEnd, `evaluation.${format}`, format === "html" ? OUTPUTS.page : OUTPUTS.evaluation, text);
    },
  };
}
