import { existsSync, realpathSync } from "node:fs";
import { resolve, sep } from "node:path";
import { z } from "zod";
import { RECORDER_ID } from "../../formats/spool/records.ts";
import { resolvePath } from "../../support/files.ts";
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

/** The load paths that lead to the recorder, by whatever links, or that led to it before a link or a folder went. */
export function pathsToRecorder({ plugins }: Config, pluginDir: string): string[] {
  const real = existsSync(pluginDir) ? realpathSync(pluginDir) : pluginDir;
  const ending = pluginDir.slice(resolve(pluginDir, "..", "..").length);
  return (plugins?.load?.paths ?? []).filter((written) => {
    const path = resolvePath(written, sep);
    return existsSync(path) ? realpathSync(path) === real : path.endsWith(ending);
  });
}

export function withRecorder(before: string, config: Config, pluginDir: string): { text: string; added: Added } {
  let text = withAdded(before, PLACES.entry, ENTRY);
  if (!pathsToRecorder(config, pluginDir).some((path) => existsSync(resolvePath(path, sep))))
    text = withAdded(text, [...PLACES.paths, pluginDir]);
  // An empty list allows every plugin, and one with only ours would allow no other.
  if (config.plugins?.allow?.length) text = withAdded(text, PLACES.allowed);
  const added = [PLACES.entry, PLACES.allowed, ...BLOCKS].filter(
    (path) => isPresent(text, path) && !isPresent(before, path),
  );
  return { text, added: added.map((path) => path.join(".")) };
}

/** OpenClaw only warns of an entry or an allowed name with no plugin, but refuses a load path that leads nowhere. */
export function withoutRecorder(before: string, config: Config, pluginDir: string, added: Added): string {
  const wasAdded = (path: string[]): boolean => added.includes(path.join("."));
  const allowsOthers = config.plugins?.allow?.some((id) => id !== RECORDER_ID);
  const leaves = [
    ...pathsToRecorder(config, pluginDir).map((path) => [...PLACES.paths, path]),
    ...(allowsOthers ? [PLACES.entry, PLACES.allowed] : [PLACES.entry]).filter(wasAdded),
  ];
  return BLOCKS.filter(wasAdded).reduce(
    (text, block) => (isEmpty(text, block) ? withRemoved(text, block) : text),
    leaves.reduce(withRemoved, before),
  );
}
