import { create } from "zustand";
import { DEFAULT_ENGINES, DEMO } from "../../lifecycle/workflows/evaluate/defaults.ts";
import { call, messageOf } from "../api.ts";
import { refresh } from "../query-client.ts";
import { update } from "../store.ts";

export interface Form {
  source: "invented" | "shown" | "chosen";
  paths: string[];
  engines: string[];
  /** These three are as typed. */
  budget: string;
  sweeps: string;
  pins: string;
  questionsFile?: string;
  usesModel: boolean;
  /** The result on show. By default the newest. */
  resultId?: string;
}

/** Kept outside the view, so that it survives a look at a miss. */
export const useForm = create<Form>(() => ({
  source: "invented",
  paths: [],
  engines: DEFAULT_ENGINES,
  budget: String(DEMO.tokenBudget),
  sweeps: DEMO.sweep,
  pins: "",
  usesModel: false,
}));
export const fill = (change: Partial<Form>): void => useForm.setState(change);

/** As `act`, for a call whose answer is needed. */
export async function reporting(work: () => Promise<void>): Promise<void> {
  update({ error: undefined });
  await work().catch((error: unknown) => update({ error: messageOf(error) }));
  refresh();
}

export function choose(what: "files" | "folder" | "questions"): Promise<void> {
  return reporting(async () => {
    const paths = await call("chooseToEvaluate", { what });
    if (paths.length > 0) fill(what === "questions" ? { questionsFile: paths[0] } : { source: "chosen", paths });
  });
}
