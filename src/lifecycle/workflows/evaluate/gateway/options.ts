import { isDeepStrictEqual } from "node:util";
import { KEEP_RECENT_TOKENS } from "../../../domain/pressure.ts";
import { costOf, UNPRICED } from "../../../domain/pricing.ts";
import { layered } from "../../../domain/settings/layers.ts";
import { DEFAULT_SETUP, type Setup } from "../../../domain/settings/setup.ts";
import { fieldsOf, withoutUndefined } from "../../../support/values.ts";
import type { TurnCircumstances } from "../conditions.ts";
import type { EvaluationRequest } from "../evaluate.ts";
import type { ReadSession } from "../lane.ts";
import { MAX_SETUPS, candidatesOf, type Candidate } from "../sweep.ts";
import { placeOfModel } from "./edits.ts";
import { USUAL_PRUNING_MINUTES, type Gateway } from "./gateway.ts";
// What an operator can set on a gateway, as set-ups to try.

const SMALLER_WINDOWS = [0.75, 0.5];
/** A smaller window leaves a turn too little beside the instructions. */
const LEAST_WINDOW = 32_000;
const SHORT_TAIL_TOKENS = 8000;
const PRUNING_APIS = /anthropic|bedrock|google/;
/** An engine's main settings, by their usual names, and what to try where the config has none. */
const MAIN_SETTINGS = [
  { name: /^(?:context|compact(?:ion)?)?threshold$/i, untried: 0.4 },
  { name: /tail(?:count|messages)$/i, untried: 16 },
];

function withSettings({ label, setup, plugin }: Candidate, settings: Record<string, number>): Candidate {
  const [id = "", entries] = [plugin?.id, Object.entries(settings)];
  const plugins = {
    ...setup.plugins,
    [id]: { ...setup.plugins[id], config: { ...setup.plugins[id]?.config, ...settings } },
  };
  return {
    label: [label, ...entries.map((entry) => entry.join("="))].join(", "),
    setup: { ...setup, plugins },
    plugin,
  };
}

/** Each main setting at half of what it is, and all of them together. */
function tunings(candidate: Candidate): Candidate[] {
  const { plugin, setup } = candidate;
  const lower = Object.entries(fieldsOf(plugin?.configSchema?.properties)).flatMap(
    ([key, schema]): Record<string, number>[] => {
      const { type, default: usual } = fieldsOf(schema);
      const [main, now] = [
        MAIN_SETTINGS.find(({ name }) => name.test(key)),
        setup.plugins[plugin?.id ?? ""]?.config?.[key] ?? usual,
      ];
      if (!main || (type !== "number" && type !== "integer")) return [];
      const half = typeof now === "number" ? now / 2 : main.untried;
      return [{ [key]: half >= 1 ? Math.ceil(half) : half }];
    },
  );
  const all = lower.length > 1 ? [Object.assign({}, ...lower) as Record<string, number>] : [];
  return [...lower, ...all].map((settings) => withSettings(candidate, settings));
}

function windowsToTry(sessions: ReadSession[], { config }: Gateway): number[] {
  const dearest = sessions.toSorted((a, b) => costOf(b.real.tokens, UNPRICED) - costOf(a.real.tokens, UNPRICED))[0]
    ?.ranOn;
  if (!dearest?.tokenBudget || !sessions.every(({ ranOn }) => placeOfModel(config, ranOn))) return [];
  const { tokenBudget, modelWindow = tokenBudget } = dearest;
  const smaller = SMALLER_WINDOWS.map((share) => Math.round((tokenBudget * share) / 1000) * 1000).filter(
    (tokens) => tokens >= LEAST_WINDOW,
  );
  const isUntold = sessions.some(({ ranOn }) => (ranOn.codexAssumes ?? 0) > (ranOn.modelWindow ?? Infinity));
  return [...smaller, ...(modelWindow > tokenBudget || isUntold ? [modelWindow] : [])];
}

/** OpenClaw's own settings, wherever they would bear on these sessions. */
function ownSettings(current: Candidate, sessions: ReadSession[], gateway: Gateway): Candidate[] {
  const { label, setup } = current;
  const upkeep = (name: string, change: Setup["upkeep"]): Candidate => ({
    ...current,
    label: `${label}, ${name}`,
    setup: { ...setup, upkeep: { ...setup.upkeep, ...change } },
  });
  const builtIn = sessions.filter(({ ranOn }) => ranOn.runtime === "openclaw");
  const turnsIn = (some: ReadSession[]): TurnCircumstances[] =>
    some.flatMap(({ conditions }) => Object.values(conditions?.turns ?? {}));
  const prunesAfterMs = USUAL_PRUNING_MINUTES * 60_000;
  const prunable = turnsIn(
    builtIn.filter(
      ({ ranOn: { provider = "" } }) =>
        PRUNING_APIS.test(gateway.config.models?.providers[provider]?.api ?? "") && provider !== "anthropic",
    ),
  );
  const { keepRecentTokens = KEEP_RECENT_TOKENS, isolatesHeartbeats } = setup.upkeep ?? {};
  return [
    ...windowsToTry(sessions, gateway).map((tokenBudget) => ({
      ...current,
      label: `${label}, contextTokens=${tokenBudget}`,
      setup: { ...setup, tokenBudget },
    })),
    builtIn.length > 0 &&
      !current.plugin &&
      keepRecentTokens > SHORT_TAIL_TOKENS &&
      upkeep(`keepRecentTokens=${SHORT_TAIL_TOKENS}`, { keepRecentTokens: SHORT_TAIL_TOKENS }),
    setup.upkeep?.prunesAfterMs === undefined &&
      prunable.some(({ at }, index) => at - (prunable[index - 1]?.at ?? at) > prunesAfterMs) &&
      upkeep("pruning", { prunesAfterMs }),
    !isolatesHeartbeats &&
      turnsIn(sessions).some(({ isHeartbeat }) => isHeartbeat) &&
      upkeep("isolated heartbeats", { isolatesHeartbeats: true }),
  ].filter((each) => each !== false);
}

/**
 * What the gateway runs now comes first, if its engine is at hand. Then come the set-ups that were asked for or, without
 * any, all that an operator could set.
 */
export async function candidatesOn(
  gateway: Gateway,
  sessions: ReadSession[],
  { setup, engines, sweeps }: Pick<EvaluationRequest, "setup" | "engines" | "sweeps">,
): Promise<Candidate[]> {
  const { slot, setup: own } = gateway;
  const providers = { ...own.providers, ...setup.providers };
  const base = { ...setup, ...layered(own, setup), providers, upkeep: { ...own.upkeep, ...setup.upkeep } };
  const named = engines.map((engine) => gateway.engines.find(({ id }) => id === engine)?.root ?? engine);
  const asked = await candidatesOf(base, named, []);
  const running =
    slot === "legacy"
      ? slot
      : (gateway.engines.find(({ id }) => id === slot)?.root ??
        asked.find(({ plugin }) => plugin?.id === slot)?.setup.engine);
  const { runtime, projection, compaction, host, tokenBudget } = DEFAULT_SETUP;
  const asItIs = { ...setup, ...own, providers, runtime, projection, compaction, host, tokenBudget };
  const [current] = await candidatesOf(asItIs, running ? [running] : [], []);

  const isOpen = named.length + sweeps.length === 0;
  const others = await candidatesOf(
    base,
    named.length > 0 ? named : isOpen ? ["legacy", ...gateway.engines.map(({ root }) => root)] : [running ?? "legacy"],
    sweeps,
  );
  const tried = isOpen
    ? [...others, ...others.flatMap(tunings), ...(current ? ownSettings(current, sessions, gateway) : [])]
    : others;
  const news = tried
    .filter((each) => !isDeepStrictEqual(withoutUndefined(each.setup), current && withoutUndefined(current.setup)))
    .slice(0, MAX_SETUPS);
  const told = news.map((each) =>
    each.label === current?.label ? { ...each, label: `${each.label}, as given` } : each,
  );
  return [...(current ? [{ ...current, isCurrent: true }] : []), ...told];
}
