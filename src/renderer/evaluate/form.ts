import { create } from "zustand";
import { COMPARED_ENGINES } from "../../lifecycle/workflows/compare/defaults.ts";
import { DEFAULT_ENGINES, DEMO } from "../../lifecycle/workflows/evaluate/defaults.ts";
import { call } from "../api.ts";
import { reporting, update } from "../store.ts";

export interface Form {
  /** Sessions to play, or a scenario to run. */
  source: "invented" | "shown" | "chosen" | `scenario:${string}`;
  paths: string[];
  engines: string[];
  /** The plugins that were added here, which stay on offer when they are unticked. */
  added: string[];
  /** These three are as typed. */
  budget: string;
  sweeps: string;
  pins: string;
  questionsFile?: string;
  usesModel: boolean;
  /** What the source began with. */
  usual: Usual;
  /** The result on show. By default the newest. */
  resultId?: string;
}

type Usual = Pick<Form, "engines" | "budget" | "sweeps">;
const OF_DEMO: Usual = { engines: DEFAULT_ENGINES, budget: String(DEMO.tokenBudget), sweeps: DEMO.sweep };

/** Kept outside the view, so that it survives a look at a miss. */
export const useForm = create<Form>(() => ({
  source: "invented",
  paths: [],
  added: [],
  ...OF_DEMO,
  usual: OF_DEMO,
  pins: "",
  usesModel: false,
}));
export const fill = (change: Partial<Form>): void => useForm.setState(change);

export const scenarioIn = (source: Form["source"]): string | undefined => /^scenario:(.*)/.exec(source)?.[1];

/** Each source has values that suit it. They replace those of the source before, unless the user has changed them. */
export function setSource(
  source: Form["source"],
  engines = scenarioIn(source) ? COMPARED_ENGINES : DEFAULT_ENGINES,
): void {
  const form = useForm.getState();
  const usual = source === "invented" ? OF_DEMO : { engines, budget: "", sweeps: "" };
  const next = <Key extends keyof Usual>(key: Key): Usual[Key] => (form[key] === form.usual[key] ? usual : form)[key];
  fill({ source, usual, engines: next("engines"), budget: next("budget"), sweeps: next("sweeps") });
}

/** Native compaction against an engine's, on the model of the session on show. */
export function prepareComparison(): void {
  if (!scenarioIn(useForm.getState().source)) setSource("scenario:coding-task");
  fill({ usesModel: true });
  update({ view: "evaluate" });
}

const CHOICES = {
  files: { title: "Choose the sessions to play", of: "file", several: true },
  folder: { title: "Choose a folder of sessions", of: "folder" },
  questions: { title: "Choose a list of questions", of: "file" },
} as const;

export function choose(what: keyof typeof CHOICES): Promise<boolean> {
  return reporting(async () => {
    const paths = await call("choosePaths", CHOICES[what]);
    if (paths.length === 0) return;
    fill(what === "questions" ? { questionsFile: paths[0] } : { paths });
    if (what !== "questions") setSource("chosen", what === "folder" ? [] : undefined);
  });
}
