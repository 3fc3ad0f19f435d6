import { existsSync, globSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { z } from "zod";
import type { Setup } from "../../domain/settings/setup.ts";
import { InputError } from "../../support/errors.ts";
import { isInside } from "../../support/files.ts";
import { readJson5 } from "../../support/json-files.ts";

const MANIFEST = "openclaw.plugin.json";
const PACKAGE = "package.json";
const DEFAULT_ENTRIES = ["index.ts", "index.js", "index.mjs", "index.cjs"];
const LIKELY_ENTRIES = "{,src/,dist/}{index,plugin}.{ts,mts,js,mjs,cjs}";

const hint = z.object({ label: z.string().optional(), help: z.string().optional(), sensitive: z.boolean().optional() });
const manifestShape = z.object({
  id: z.string().regex(/^[\w@][\w@./-]*$/, "expected a name of letters, digits and . _ - / @"),
  kind: z.unknown().optional(),
  configSchema: z.record(z.string(), z.unknown()).optional(),
  contracts: z.object({ tools: z.array(z.string()).optional() }).optional(),
  uiHints: z.record(z.string(), hint).optional(),
});
const entries = z.array(z.string()).optional();
const packageShape = z.object({ openclaw: z.object({ extensions: entries, runtimeExtensions: entries }).optional() });

/** What can be known of a plugin without running it. */
export interface PluginSource extends z.infer<typeof manifestShape> {
  root: string;
  entry: string;
}

export class MissingEntryError extends InputError {
  /** Files that look like entries. They are offered, never guessed at. */
  readonly candidates: string[];

  constructor(root: string, cause: string) {
    const candidates = globSync(LIKELY_ENTRIES, { cwd: root }).map((file) => join(root, file));
    super(
      `${cause} Build the plugin, or name its entry file${candidates.length > 0 ? `: ${candidates.join(" or ")}` : "."}`,
    );
    this.candidates = candidates;
  }
}

/** Reads a plugin's manifest and finds its entry, given its folder or its entry file. */
export async function readPluginSource(given: string): Promise<PluginSource> {
  if (!existsSync(given)) throw new InputError(`${given}: no such plugin folder or file`);
  const path = realpathSync(given);
  const isEntry = statSync(path).isFile() && ![MANIFEST, PACKAGE].includes(basename(path));
  const root = pluginFolderOf(path);
  const entry = isEntry ? path : await declaredEntry(root);

  const nameless = basename(isEntry && !/^(?:index|plugin)\./.test(basename(path)) ? path.replace(/\.\w+$/, "") : root);
  const manifest = existsSync(join(root, MANIFEST))
    ? await readJson5(join(root, MANIFEST), manifestShape)
    : { id: nameless };
  return { ...manifest, root, entry };
}

/** The folder that holds a plugin's source, whatever state that is in. */
export function pluginFolderOf(given: string): string {
  if (!existsSync(given)) return given;
  const path = realpathSync(given);
  return statSync(path).isFile() ? rootOf(path) : path;
}

/** By id, the manifests that can be read among a set-up's plugins and any further engines. Nothing is run. */
export async function manifestsOf(
  { pluginPaths }: Pick<Setup, "pluginPaths">,
  engines: string[],
): Promise<Map<string, PluginSource & { isEngine: boolean }>> {
  const manifests = new Map<string, PluginSource & { isEngine: boolean }>();
  for (const path of new Set([...pluginPaths, ...engines.filter((engine) => isAbsolute(engine))])) {
    const source = await readPluginSource(path).catch(() => undefined);
    if (source) manifests.set(source.id, { ...source, isEngine: engines.includes(path) });
  }
  return manifests;
}

/** The nearest folder with a manifest, looking no further than the entry's own package. */
function rootOf(entry: string): string {
  for (let dir = dirname(entry); dir !== dirname(dir); dir = dirname(dir)) {
    if (existsSync(join(dir, MANIFEST))) return dir;
    if (existsSync(join(dir, PACKAGE))) break;
  }
  return dirname(entry).replace(/[\\/](?:src|dist)$/, "");
}

async function declaredEntry(root: string): Promise<string> {
  const { openclaw } = existsSync(join(root, PACKAGE)) ? await readJson5(join(root, PACKAGE), packageShape) : {};
  const declared = openclaw?.runtimeExtensions?.[0] ?? openclaw?.extensions?.[0];
  if (declared === undefined) {
    const found = DEFAULT_ENTRIES.map((name) => join(root, name)).find(existsSync);
    if (found) return found;
    throw new MissingEntryError(root, `${root} declares no entry and has no index.ts or index.js.`);
  }
  const entry = resolve(root, declared);
  if (!isInside(root, entry))
    throw new InputError(`${join(root, PACKAGE)} declares the entry ${declared}, outside its package`);
  if (!existsSync(entry)) throw new MissingEntryError(root, `The declared entry ${declared} is missing from ${root}.`);
  return entry;
}
