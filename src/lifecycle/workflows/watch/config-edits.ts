import { join } from "node:path";
import { z } from "zod";
import { RECORDER_ID } from "../../formats/spool/records.ts";
import { isEmpty, isPresent, withAdded, withRemoved } from "../../support/json5-edits.ts";

// What the recorder needs in an OpenClaw's config, and how exactly that is taken back.

/** Without that right, OpenClaw would withhold the hooks that the recorder falls back to. */
const ENTRY = { enabled: true, hooks: { allowConversationAccess: true } };
const PLACES = {
  entry: ["plugins", "entries", RECORDER_ID],
  allowed: ["plugins", "allow", RECORDER_ID],
  paths: ["plugins", "load", "paths"],
};
/** Each comes before the one that holds it. */
const BLOCKS = [PLACES.paths, ["plugins", "load"], ["plugins", "entries"], ["plugins"]];

const names = z.array(z.string()).optional();
export const configShape = z.looseObject({
  plugins: z
    .looseObject({
      enabled: z.boolean().optional(),
      allow: names,
      deny: names,
      load: z.looseObject({ paths: names }).optional(),
      entries: z.record(z.string(), z.unknown()).optional(),
    })
    .optional(),
});
export type Config = z.infer<typeof configShape>;

/** The dotted paths of what installing added to a config. */
export type Added = string[];

/** An install that left no note added its entry and its name, if it found none. Which blocks it made is not known. */
export const USUALLY_ADDED: Added = [PLACES.entry, PLACES.allowed].map((path) => path.join("."));

/** An install by 051bad0 put the recorder here, and named that in the config. */
export const formerPluginDirIn = (stateDir: string): string => join(stateDir, "turnscope", "plugin");

export const formerPathsIn = ({ plugins }: Config): string[] =>
  (plugins?.load?.paths ?? []).filter((path) => /[/\\]turnscope[/\\]plugin[/\\]?$/.test(path));

export function withRecorder(before: string, config: Config): { text: string; added: Added } {
  let text = formerPathsIn(config).reduce((each, path) => withRemoved(each, [...PLACES.paths, path]), before);
  text = withAdded(text, PLACES.entry, ENTRY);
  // An empty list allows every plugin, and one with only ours would allow no other.
  if (config.plugins?.allow?.length) text = withAdded(text, PLACES.allowed);
  const added = [PLACES.entry, PLACES.allowed, ...BLOCKS].filter(
    (path) => isPresent(text, path) && !isPresent(before, path),
  );
  return { text, added: added.map((path) => path.join(".")) };
}

/** OpenClaw only warns of an entry or an allowed name with no plugin, but refuses a load path that leads nowhere. */
export function withoutRecorder(before: string, config: Config, added: Added): string {
  const wasAdded = (path: string[]): boolean => added.includes(path.join("."));
  const allowsOthers = config.plugins?.allow?.some((id) => id !== RECORDER_ID);
  const leaves = [
    ...formerPathsIn(config).map((path) => [...PLACES.paths, path]),
    ...(allowsOthers ? [PLACES.entry, PLACES.allowed] : [PLACES.entry]).filter(wasAdded),
  ];
  return BLOCKS.filter(wasAdded).reduce(
    (text, block) => (isEmpty(text, block) ? withRemoved(text, block) : text),
    leaves.reduce(withRemoved, before),
  );
}
