import type { Setup } from "../domain/settings/setup.ts";
import type { Session } from "../runtime/session/session.ts";
import type { Contender } from "../workflows/compare/compare.ts";
import { COMPARED_ENGINES } from "../workflows/compare/defaults.ts";
import { AS_IN_OPENCLAW } from "../workflows/evaluate/defaults.ts";
import { candidatesOf } from "../workflows/evaluate/sweep.ts";
import { bundledScenario, COMPARISON_SCENARIOS } from "../workflows/scenario/bundled.ts";
import { promptsOf } from "../workflows/scenario/from-session.ts";
import { readScenario, type Scenario } from "../workflows/scenario/scenario.ts";

export interface ScenarioChoice {
  id: string;
  title: string;
  description?: string;
}

/** What the window's form offers. */
export async function scenarioChoices(): Promise<ScenarioChoice[]> {
  const bundled = COMPARISON_SCENARIOS.map(async (id) => {
    const { title, description } = await bundledScenario(id);
    return { id, title, description };
  });
  return [
    ...(await Promise.all(bundled)),
    {
      id: "session",
      title: "The current session's prompts",
      description:
        "Its messages and commands are sent again, and tools run again. Its edits and changes of set-up are left out.",
    },
    { id: "file", title: "A scenario file…", description: "You choose the file when the run starts." },
  ];
}

export async function chosenScenario(idOrPath: string, shown: () => Promise<Session>): Promise<Scenario> {
  if (COMPARISON_SCENARIOS.some((bundled) => bundled === idOrPath)) return bundledScenario(idOrPath);
  return idOrPath === "session" ? promptsOf(await shown()) : readScenario(idOrPath);
}

/** Where requests go. The form has named that, so no scenario may change it. */
function destinationOf(setup: Setup): Partial<Setup> {
  const { modelSource, provider, model, baseUrl, api, apiKeyEnv, providers, codexUrl, codexTokenEnv } = setup;
  return { modelSource, provider, model, baseUrl, api, apiKeyEnv, providers, codexUrl, codexTokenEnv };
}

/** Each of the form's set-ups, over the scenario's, over that of the session on show. */
export async function contendersOf(
  scenario: Scenario,
  shown: Setup,
  { engines, sweeps, tokenBudget }: { engines: string[]; sweeps: string[]; tokenBudget?: number },
): Promise<Contender[]> {
  const given = { ...AS_IN_OPENCLAW, ...scenario.setup, ...destinationOf(shown), ...(tokenBudget && { tokenBudget }) };
  const base = { ...shown, workspace: undefined, ...given };
  const candidates = await candidatesOf(base, engines.length > 0 ? engines : COMPARED_ENGINES, sweeps);
  // The turns really run, so the other plugins' hooks and tools belong to them.
  return candidates.map(({ label, setup }) => ({
    label,
    setup: { ...setup, pluginPaths: base.pluginPaths, plugins: { ...base.plugins, ...setup.plugins } },
  }));
}
