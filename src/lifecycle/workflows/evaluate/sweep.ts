import { basename, isAbsolute } from "node:path";
import JSON5 from "json5";
import { setupShape, type Setup } from "../../domain/settings/setup.ts";
import type { PluginSource } from "../../formats/plugin/source.ts";
import { declaredPlugins } from "../../runtime/plugins/declared.ts";
import { InputError } from "../../support/errors.ts";
import { parseInput } from "../../support/validation.ts";
import { isRecord } from "../../support/values.ts";

export const MAX_SETUPS = 24;

export interface Candidate {
  label: string;
  setup: Setup;
  /** Of an engine that is a plugin. */
  plugin?: PluginSource;
  /** It is what the gateway runs now. */
  isCurrent?: boolean;
}

interface Sweep {
  key: string;
  values: string[];
}

function parseSweep(text: string): Sweep {
  const [, key = "", list = ""] = /^\s*([\w.-]+)\s*=(.*)$/s.exec(text) ?? [];
  const values = list.split(",").map((value) => value.trim());
  if (key === "" || values.includes(""))
    throw new InputError(`The sweep "${text}" is not of the form KEY=V1,V2, as in tokenBudget=32k,64k`);
  const own = ["tokenBudget", "projection"].find(
    (name) => name.toLowerCase() === key.replace(/[-_]/g, "").toLowerCase(),
  );
  return { key: own ?? key, values: [...new Set(values)] };
}

function budgetOf(text: string): number | undefined {
  const [, digits, thousands] = /^([\d_]+)(k?)$/i.exec(text) ?? [];
  const budget = digits ? Number(digits.replaceAll("_", "")) * (thousands ? 1000 : 1) : text;
  return parseInput(setupShape.shape.tokenBudget, budget, `The sweep's tokenBudget ${text}`);
}

/** A number or `true` as such, and anything else as text. */
function valueOf(text: string): unknown {
  try {
    return JSON5.parse(text);
  } catch {
    return text;
  }
}

function withValue(config: unknown, [key = "", ...rest]: string[], value: unknown): Record<string, unknown> {
  const given = isRecord(config) ? config : {};
  return { ...given, [key]: rest.length > 0 ? withValue(given[key], rest, value) : value };
}

/** A schema that lists no keys takes any. */
function takes({ configSchema }: PluginSource, key: string): boolean {
  const { properties } = configSchema ?? {};
  return !isRecord(properties) || Object.hasOwn(properties, key.split(".")[0] ?? "");
}

/** With any other value, such a key is a plugin's. */
const isOwnChoice = (key: string, text: string): boolean =>
  (key === "runtime" || key === "compaction") && setupShape.shape[key].safeParse(text).success;

/** Undefined where the key means nothing to this engine. */
function varied(setup: Setup, plugin: PluginSource | undefined, key: string, text: string): Setup | undefined {
  if (key === "tokenBudget") return { ...setup, tokenBudget: budgetOf(text) };
  if (key === "projection") {
    const projection = parseInput(setupShape.shape.projection, text, `The sweep's projection ${text}`);
    return setup.engine === "legacy" ? undefined : { ...setup, projection };
  }
  if (isOwnChoice(key, text)) return { ...setup, [key]: text };
  if (!plugin || !takes(plugin, key)) return undefined;
  const settings = setup.plugins[plugin.id];
  const config = withValue(settings?.config, key.split("."), valueOf(text));
  return { ...setup, plugins: { ...setup.plugins, [plugin.id]: { ...settings, config } } };
}

/** A config's other plugins are not under test, and may want a gateway of their own. */
function alone(setup: Setup, plugin: PluginSource | undefined): Setup {
  const own = plugin && setup.plugins[plugin.id];
  const engine = plugin && !isAbsolute(setup.engine) ? plugin.root : setup.engine;
  return { ...setup, engine, pluginPaths: [], plugins: plugin && own ? { [plugin.id]: own } : {} };
}

/** Each engine under each combination of the values that mean something to it. */
export async function candidatesOf(base: Setup, engines: string[], sweeps: string[]): Promise<Candidate[]> {
  let all: Candidate[] = [];
  for (const engine of new Set(engines)) {
    const setup = { ...base, engine };
    const plugin = (await declaredPlugins(setup)).find(({ isEngine }) => isEngine)?.source;
    all.push({
      label: plugin?.id ?? (isAbsolute(engine) ? basename(engine) : engine),
      setup: alone(setup, plugin),
      plugin,
    });
  }
  // Two copies of one plugin, as before and after a change, go by their paths.
  const names = all.map(({ label }) => label);
  const isShared = (name: string): boolean => names.indexOf(name) !== names.lastIndexOf(name);
  all = all.map((each) => (isShared(each.label) ? { ...each, label: each.setup.engine } : each));

  const parsed = sweeps.map(parseSweep);
  for (const [index, { key, values }] of parsed.entries()) {
    if (parsed.findIndex((sweep) => sweep.key === key) < index) throw new InputError(`${key} is swept twice`);
    let isUsed = false;
    all = all.flatMap((candidate) => {
      const variants = values.flatMap((value) => {
        const setup = varied(candidate.setup, candidate.plugin, key, value);
        const name = key === "projection" ? value : `${key}=${value}`;
        return setup ? [{ ...candidate, setup, label: `${candidate.label}, ${name}` }] : [];
      });
      if (variants.length > 0 && variants.length < values.length)
        throw new InputError(`${key} cannot be each of ${values.join(", ")}. Check their spelling.`);
      isUsed ||= variants.length > 0;
      return variants.length > 0 ? variants : [candidate];
    });
    if (!isUsed && key !== "projection")
      throw new InputError(
        `None of these engines has ${key}. Sweep tokenBudget, projection, runtime, compaction or a plugin's config key.`,
      );
    if (all.length > MAX_SETUPS) break;
  }
  if (all.length > MAX_SETUPS) throw new InputError(`That makes more than the limit of ${MAX_SETUPS} set-ups`);
  return all;
}
