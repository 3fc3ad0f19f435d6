import { isDeepStrictEqual } from "node:util";
import { DEFAULT_SETUP } from "../../../domain/settings/setup.ts";
import { MASK } from "../../../support/credentials.ts";
import { InputError, messageOf } from "../../../support/errors.ts";
import { isPresent, withAdded, withSet } from "../../../support/json5-edits.ts";
import { masked } from "../../../support/secrets.ts";
import { fieldsOf, isRecord } from "../../../support/values.ts";
import { ConfigFileEdit } from "../../watch/config-file-edit.ts";
import type { ReadSession } from "../lane.ts";
import type { RanOn } from "../ran-on.ts";
import type { ConfigEdit, Recommendation } from "../report.ts";
import type { Candidate } from "../sweep.ts";
import type { Gateway, GatewayConfig } from "./gateway.ts";
const DEFAULTS = ["agents", "defaults"];

/** Undefined for a model that the config does not list, and so gives no place for its `contextTokens`. */
export function placeOfModel(
  { models }: GatewayConfig,
  { provider = "", model }: RanOn,
): ConfigEdit["path"] | undefined {
  const at = models?.providers[provider]?.models?.findIndex(({ id }) => id === model) ?? -1;
  return at < 0 ? undefined : ["models", "providers", provider, "models", at];
}

/** Each value in `after` that `before` does not have so. */
function differences(path: string[], before: unknown, after: unknown): ConfigEdit[] {
  if (after === undefined || isDeepStrictEqual(before, after)) return [];
  if (!isRecord(after)) return [{ path, value: after }];
  return Object.entries(after).flatMap(([key, value]) => differences([...path, key], fieldsOf(before)[key], value));
}

function engineEdits({ slot, config: { plugins }, engines }: Gateway, { setup, plugin }: Candidate): ConfigEdit[] {
  const id = plugin?.id ?? "legacy";
  const choosing = differences(["plugins", "slots", "contextEngine"], slot, id);
  if (!plugin) return choosing;
  const { config, llm, hooks } = setup.plugins[id] ?? {};
  const entry = { config, llm, hooks, enabled: id === slot ? undefined : true };
  const isThere = id === slot || engines.some((each) => each.id === id);
  const isBarred = plugins?.allow?.length && !plugins.allow.includes(id);
  return [
    ...choosing,
    ...differences(["plugins", "entries", id], plugins?.entries?.[id], entry),
    ...(isThere ? [] : [{ path: ["plugins", "load", "paths"], value: plugin.root, adds: true as const }]),
    ...(isBarred ? [{ path: ["plugins", "allow"], value: id, adds: true as const }] : []),
  ];
}

/** The edits to `openclaw.json` that would make a gateway run a set-up. Undefined if no edit could. */
export function editsFor(gateway: Gateway, candidate: Candidate, sessions: ReadSession[]): ConfigEdit[] | undefined {
  const { setup, plugin } = candidate;
  const isOursAlone = !plugin && setup.engine !== "legacy";
  const isForced = (["runtime", "projection", "compaction", "host"] as const).some(
    (key) => setup[key] !== DEFAULT_SETUP[key],
  );
  const places = new Map(
    sessions.map(({ ranOn }) => [
      `${ranOn.provider} ${ranOn.model}`,
      { ranOn, place: placeOfModel(gateway.config, ranOn) },
    ]),
  );
  if (isOursAlone || isForced || (setup.tokenBudget && places.values().some(({ place }) => !place))) return undefined;
  const windows = [...places.values()].flatMap(({ ranOn, place = [] }) => {
    const value = Math.min(setup.tokenBudget ?? 0, ranOn.modelWindow ?? Infinity);
    return value > 0 && (value !== ranOn.tokenBudget || ranOn.codexAssumes)
      ? { path: [...place, "contextTokens"], value }
      : [];
  });
  const [was = {}, is = {}] = [gateway.setup.upkeep, setup.upkeep];
  return [
    ...engineEdits(gateway, candidate),
    ...windows,
    ...differences([...DEFAULTS, "compaction", "keepRecentTokens"], was.keepRecentTokens, is.keepRecentTokens),
    ...differences([...DEFAULTS, "heartbeat", "isolatedSession"], was.isolatesHeartbeats, is.isolatesHeartbeats),
    ...(was.prunesAfterMs === is.prunesAfterMs
      ? []
      : [{ path: [...DEFAULTS, "contextPruning", "mode"], value: "cache-ttl" }]),
  ];
}

/** It refuses a place that is in another file, since an edit here would not count or would hide that. */
function withEdits(before: string, edits: ConfigEdit[]): string {
  // A result is kept masked, and a mask must never take the place of a working key.
  const secret = edits.find(({ path, value }) =>
    JSON.stringify(masked({ [String(path.at(-1))]: value })).includes(MASK),
  );
  if (secret) throw new InputError(`${secret.path.join(".")} holds a credential, so make the change yourself`);
  return edits.reduce((text, { path, value, adds }) => {
    const included = path.findIndex((_name, at) => isPresent(text, [...path.slice(0, at), "$include"]));
    if (included >= 0)
      throw new InputError(
        `It takes ${path.slice(0, included).join(".") || "its settings"} from another file, with $include, so make the change there`,
      );
    return adds ? withAdded(text, [...path, String(value)]) : withSet(text, path, value);
  }, before);
}

export const editOfConfig = ({ file, edits }: Pick<Recommendation, "file" | "edits">): Promise<ConfigFileEdit> =>
  ConfigFileEdit.of(file, (before) => withEdits(before, edits));

/** With its diff, or with why there is none. */
export async function changeOf(
  gateway: Gateway,
  decided: Omit<Recommendation, "file" | "edits">,
  edits: ConfigEdit[],
): Promise<Recommendation> {
  const change = { ...decided, file: gateway.configFile, edits };
  try {
    return { ...change, diff: (await editOfConfig(change)).diff };
  } catch (error) {
    return { ...change, obstacle: messageOf(error) };
  }
}
