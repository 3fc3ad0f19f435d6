import { basename, extname, resolve } from "node:path";
import { layered } from "../../domain/settings/layers.ts";
import { DEFAULT_SETUP, type Setup } from "../../domain/settings/setup.ts";
import { readConfigFile } from "../../runtime/session/config-file.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import { InputError } from "../../support/errors.ts";
import { compare, type Comparison, type Contender } from "../../workflows/compare/compare.ts";
import { COMPARED_ENGINES } from "../../workflows/compare/defaults.ts";
import { bundledScenario, COMPARISON_SCENARIOS, findScenario } from "../../workflows/scenario/bundled.ts";
import { promptsOf } from "../../workflows/scenario/from-session.ts";
import { setupFromFlags, type SetupFlags } from "./setup-flags.ts";

const SESSION_FILE = /\.(?:jsonl(?:\.\w+)*|sqlite3?|db|turnscope)$/i;

export interface CompareOptions extends Omit<SetupFlags, "engine"> {
  engine?: string[];
  setup?: string[];
  session?: string;
  from?: string;
}

export interface ComparePlan extends Pick<CompareOptions, "session" | "from"> {
  /** Of the scenario. */
  name?: string;
  common: Partial<Setup>;
  entries: { own: Partial<Setup>; label?: string }[];
}

export async function planComparison(name: string | undefined, options: CompareOptions): Promise<ComparePlan> {
  const { engine: engines = [], setup: files = [], session, from, ...shared } = options;
  if (name !== undefined && session) throw new InputError("Give a scenario or --session, not both");
  if (name !== undefined && SESSION_FILE.test(name))
    throw new InputError(
      `${name} is a session, not a scenario. To play its turns, run \`turnscope evaluate ${name}\`.`,
    );
  const common = await setupFromFlags(shared);
  const named = [
    ...(await Promise.all(
      engines.map(async (engine) => ({ own: await setupFromFlags({ engine }), label: undefined })),
    )),
    ...(await Promise.all(
      files.map(async (file) => ({ own: await readConfigFile(file), label: basename(file, extname(file)) })),
    )),
  ];
  const entries = named.length > 0 ? named : COMPARED_ENGINES.map((engine) => ({ own: { engine } }));
  return { name, session, from, common, entries };
}

export async function runComparison(
  manager: SessionManager,
  { name, session, from, common, entries }: ComparePlan,
  events: Parameters<typeof compare>[3],
): Promise<Comparison> {
  const scenario = session
    ? await promptsOf(await manager.open(session))
    : await (name === undefined ? bundledScenario(COMPARISON_SCENARIOS[0]) : findScenario(name));
  if (from) scenario.history = resolve(from);
  const contenders = entries.map(({ own, label }): Contender => ({
    label,
    setup: { ...DEFAULT_SETUP, ...layered(scenario.setup, common, own) },
  }));
  const comparison = await compare(manager, scenario, contenders, events);
  if (from) comparison.notes.push(`None of the turns of ${from} was played. \`turnscope evaluate\` plays them.`);
  return comparison;
}
