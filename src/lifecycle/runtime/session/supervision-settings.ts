import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { setupShape } from "../../domain/settings/setup.ts";
import { InputError } from "../../support/errors.ts";
import { resolvePath } from "../../support/files.ts";
import { readVersioned, writeVersioned } from "../../support/json-files.ts";
import { parseInput } from "../../support/validation.ts";
import { nativeLaunch, type Launch, type RemoteLaunch } from "../harness/codex/launch.ts";

const FORMAT_VERSION = 1;
const MAX_NODES = 32;

const { codexUrl, codexTokenEnv: tokenEnv } = setupShape.shape;
const nodeShape = z.object({ name: z.string().trim().min(1), url: codexUrl.unwrap(), tokenEnv });

export const supervisionShape = z.object({
  enabled: z.boolean(),
  /** By default `$CODEX_HOME`, or else `~/.codex`. */
  codexHome: z.string().optional(),
  /** By default the bundled Codex. */
  command: z.string().optional(),
  /** An app-server that is already running on this computer, in place of one that we start. */
  url: codexUrl,
  tokenEnv,
  nodes: z
    .array(nodeShape)
    .max(MAX_NODES)
    .refine((nodes) => new Set(nodes.map(({ name }) => name)).size === nodes.length, "each needs a name of its own"),
});
export type SupervisionSettings = z.infer<typeof supervisionShape>;

const fileIn = (home: string): string => join(home, "supervision.json");

/** These belong to no session and are read on every use, so that switching off reaches every chat and every process. */
export function readSupervision(home: string): SupervisionSettings {
  if (!existsSync(fileIn(home))) return { enabled: false, nodes: [] };
  return readVersioned(fileIn(home), FORMAT_VERSION, supervisionShape);
}

export async function writeSupervision(home: string, settings: SupervisionSettings): Promise<void> {
  await writeVersioned(fileIn(home), FORMAT_VERSION, parseInput(supervisionShape, settings, "Supervision"));
}

export interface Connection {
  /** What a branch remembers it by: a Codex home, or a URL. */
  id: string;
  launch: Launch;
}

/** The connection to a paired node or, given none, to this computer's Codex. Throws while supervision is off. */
export async function connectionTo(home: string, nodeName?: string): Promise<Connection> {
  const { enabled, nodes, codexHome, command, ...local } = readSupervision(home);
  if (!enabled) throw new InputError("Supervision is off");
  const server = nodeName === undefined ? local : nodes.find(({ name }) => name === nodeName);
  if (!server) throw new InputError(`There is no paired node ${nodeName}`);
  if (server.url) return { id: server.url, launch: sharedLaunch(server.url, server.tokenEnv) };

  const folder = resolvePath(codexHome ?? (process.env.CODEX_HOME || "~/.codex"), homedir());
  const id = await realpath(folder).catch(() => {
    throw new InputError(`There is no Codex home at ${folder}`);
  });
  return { id, launch: nativeLaunch(id, join(home, "supervision"), command) };
}

function sharedLaunch(url: string, variable?: string): RemoteLaunch {
  const token = variable && process.env[variable]?.trim();
  if (variable && !token) throw new InputError(`${variable} is not set in Turnscope's environment`);
  return { url, token, shared: true };
}
