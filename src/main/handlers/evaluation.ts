import type { Application } from "../../lifecycle/app/application.ts";
import { openMiss } from "../../lifecycle/app/open-miss.ts";
import { OUTPUTS } from "../../lifecycle/app/outputs.ts";
import { scenarioChoices } from "../../lifecycle/app/scenario-choices.ts";
import type { evaluationRequests } from "../../preload/calls/evaluation.ts";
import type { Handlers } from "../../preload/contract.ts";
import { choosePaths, saveAs } from "../dialogs.ts";

const CHOICES = {
  files: { title: "Choose the sessions to play", properties: ["openFile", "multiSelections", "showHiddenFiles"] },
  folder: { title: "Choose a folder of sessions", properties: ["openDirectory", "showHiddenFiles"] },
  questions: { title: "Choose a list of questions", properties: ["openFile"] },
} satisfies Record<string, Parameters<typeof choosePaths>[0]>;

export function evaluationHandlers(application: Application): Handlers<typeof evaluationRequests> {
  const { evaluations } = application;
  return {
    evaluations: () => evaluations.status(),
    evaluation: ({ id }) => evaluations.kept.read(id),
    scenarios: scenarioChoices,
    planChange: ({ id }) => evaluations.planChange(id),
    applyChange: () => evaluations.applyChange(),
    chooseToEvaluate: ({ what }) => choosePaths(CHOICES[what]),
    evaluate: (form) => evaluations.run(form),
    allowSpending: (allowance) => evaluations.answer(allowance),
    cancelEvaluation: () => evaluations.cancel(),
    deleteEvaluation: ({ id }) => evaluations.kept.delete(id),
    openMiss: ({ to, ...miss }) => openMiss(application, miss, to),
    async exportEvaluation({ id, format }) {
      const evaluation = evaluations.kept.read(id);
      const { evaluationPage } = await import("../../report/page.tsx");
      const text = format === "html" ? evaluationPage(evaluation) : JSON.stringify(evaluation, undefined, 2);
      await saveAs(`evaluation.${format}`, format === "html" ? OUTPUTS.page : OUTPUTS.evaluation, text);
    },
  };
}
