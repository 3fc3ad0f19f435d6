import { existsSync, type Dirent } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { GatewaySetup } from "../../domain/gateway.ts";
import { threadOfRollout } from "../../formats/codex/rollout-finder.ts";
import { versionOf } from "../../formats/index/snapshots.ts";
import { gatewaySetupOf, gatewaySetupAround } from "../../formats/openclaw/gateway-setup.ts";
import { agentOfFile, agentsIn, SIDE_FILES, type AgentPlaces } from "../../formats/openclaw/state-paths.ts";
import { learnSecretsAround, type StateSecrets } from "../../formats/openclaw/state-secrets.ts";
import { placesIn, SPOOL_SUFFIX } from "../../formats/spool/records.ts";
import { isInside, namesIn, stampOf } from "../../support/files.ts";
import { digest } from "../../support/values.ts";
import { reasonOf } from "./reason.ts";
import type { Unreadable } from "./scanned.ts";

const SKIPPED_FOLDERS = new Set(["node_modules", ".git"]);
const UUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;
const DATABASE = /\.(?:sqlite3?|db)$/i;
const TRANSCRIPT = /\.jsonl(?:\.|$)|^rollout-.*\.json$|^session-branch\.json$|^openclaw-session.*\.html$/i;
/** Codex's own lists, and what macOS leaves beside each file in an archive. */
const NEVER_SESSIONS = /^(?:history|session_index)\.jsonl$|^\._/;
const NAMED_AS_SESSION = new RegExp(String.raw`^(?:rollout-|${UUID}\.jsonl|openclaw-agent\.sqlite$)`, "i");

/** A file that may hold sessions, going by its name. */
export interface FoundFile {
  path: string;
  bytes: number;
  modifiedAt: number;
  /** Of the secrets of the state folder that it is in. */
  secrets: StateSecrets;
  /** Changes whenever the file does, the secrets that are masked in it, or its gateway's set-up. */
  version: string;
  isDatabase: boolean;
  /** Its name says that it holds a session, so it is a fault if it does not. */
  mustHoldSession: boolean;
  /** Of a rollout that has the name that Codex gave it. */
  threadId?: string;
  /** Of the OpenClaw that keeps sessions in it. */
  stateDir?: string;
  gateway?: GatewaySetup;
  /** It is in the recorder's spool. */
  isSpool?: boolean;
}

const mayHoldSessions = (name: string): boolean =>
  (TRANSCRIPT.test(name) || DATABASE.test(name)) && !SIDE_FILES.test(name) && !NEVER_SESSIONS.test(name);

/** Lists each file once, however many ways lead to it. */
class Walk {
  readonly files: FoundFile[] = [];
  readonly unreadable: Unreadable[] = [];
  readonly links: string[] = [];
  /** The state folders that were walked whole. */
  readonly entered = new Set<string>();
  readonly #seen = new Set<string>();
  /** By folder. */
  readonly #settings = new Map<string, Pick<FoundFile, "secrets" | "gateway" | "version">>();
  /** By each store and each folder of sessions that one has. */
  readonly #agents = new Map<string, AgentPlaces>();
  readonly #signal: AbortSignal;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** A file that the user `named` is taken whatever its name. */
  async follow(path: string, named: boolean): Promise<void> {
    const isWanted = named || mayHoldSessions(basename(path));
    try {
      const real = await realpath(path);
      const agent = named ? agentOfFile(real) : undefined;
      if (agent) this.#agents.set(real, agent);
      this.links.push(...(agent?.codexHomes ?? []).map((home) => join(home, "sessions")));
      if ((await stat(real)).isDirectory()) await this.#folder(path, real);
      else if (isWanted) await this.#file(path, real, named);
    } catch (error) {
      if (isWanted) this.unreadable.push({ path, reason: reasonOf(error) });
    }
  }

  async #folder(dir: string, realDir: string): Promise<void> {
    if (!this.#isNew(realDir) || this.#signal.aborted) return;
    const visit = async (entry: Dirent): Promise<void> => {
      const { name } = entry;
      if (SKIPPED_FOLDERS.has(name)) return;
      if (entry.isSymbolicLink()) this.links.push(join(dir, name));
      else if (entry.isDirectory()) await this.#folder(join(dir, name), join(realDir, name));
      else if (mayHoldSessions(name)) await this.#file(join(dir, name), join(realDir, name), false);
    };
    const entries = await readdir(dir, { withFileTypes: true }).catch((error: unknown) => this.#note(dir, error));
    if (entries?.some(({ name }) => name === "agents" || name === "openclaw.json")) this.#enter(realDir);
    await Promise.all((entries ?? []).map(visit));
  }

  async #file(path: string, real: string, named: boolean): Promise<void> {
    if (!this.#isNew(real)) return;
    const stats = await stat(path).catch((error: unknown) => this.#note(path, error));
    if (!stats?.isFile()) return;
    const name = basename(path);
    const isDatabase = DATABASE.test(name);
    const agent = this.#agents.get(real) ?? this.#agents.get(dirname(real));
    const { secrets, gateway, version } = this.#settingsIn(dirname(real), agent);
    this.files.push({
      path,
      bytes: stats.size,
      modifiedAt: stats.mtimeMs,
      secrets,
      version: `${isDatabase ? versionOf(path) : stampOf(path)} ${version}`,
      isDatabase,
      mustHoldSession: named || NAMED_AS_SESSION.test(name),
      threadId: threadOfRollout(name),
      stateDir: agent?.stateDir,
      gateway,
    });
  }

  /** The recorder's files in the state folders that were walked. */
  async spools(): Promise<FoundFile[]> {
    const files: FoundFile[] = [];
    for (const stateDir of this.entered) {
      const { spool } = placesIn(stateDir);
      const { secrets, gateway, version } = this.#settingsIn(spool);
      for (const path of namesIn(spool).flatMap((name) => (name.endsWith(SPOOL_SUFFIX) ? join(spool, name) : []))) {
        const { size: bytes = 0, mtimeMs: modifiedAt = 0 } = (await stat(path).catch(() => undefined)) ?? {};
        const about = { isDatabase: false, mustHoldSession: true, isSpool: true, stateDir, secrets, gateway };
        if (bytes > 0) files.push({ path, bytes, modifiedAt, version: `${stampOf(path)} ${version}`, ...about });
      }
    }
    return files;
  }

  /** A state folder's config can put its stores and rollouts outside it. */
  #enter(stateDir: string): void {
    this.entered.add(stateDir);
    for (const agent of agentsIn(stateDir)) {
      const { stores, sessionDirs, codexHomes } = agent;
      for (const place of [...stores, ...sessionDirs]) this.#agents.set(place, agent);
      const places = [...stores, ...sessionDirs, ...codexHomes.map((home) => join(home, "sessions"))];
      this.links.push(...places.filter((place) => !isInside(stateDir, place) && existsSync(place)));
    }
  }

  #settingsIn(dir: string, agent?: AgentPlaces): Pick<FoundFile, "secrets" | "gateway" | "version"> {
    let settings = this.#settings.get(dir);
    if (!settings) {
      const [secrets, gateway] = [
        learnSecretsAround(dir),
        agent ? gatewaySetupOf(agent.stateDir, agent.agent) : gatewaySetupAround(dir),
      ];
      this.#settings.set(dir, (settings = { secrets, gateway, version: `${secrets.version} ${digest(gateway)}` }));
    }
    return settings;
  }

  #isNew(real: string): boolean {
    return !this.#seen.has(real) && Boolean(this.#seen.add(real));
  }

  /** What has vanished since it was listed is no loss. */
  #note(path: string, error: unknown): undefined {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") this.unreadable.push({ path, reason: reasonOf(error) });
  }
}

/** The largest file comes first, so that no core is left alone with it at the end. */
export async function walk(
  roots: string[],
  signal: AbortSignal,
): Promise<Pick<Walk, "files" | "unreadable" | "entered" | "spools">> {
  const found = new Walk(signal);
  for (const root of roots) await found.follow(root, true);
  // Links go last, so that a file is listed under its own path. The list grows meanwhile.
  for (const link of found.links) await found.follow(link, false);
  const files = found.files.toSorted((a, b) => b.bytes - a.bytes || (a.path < b.path ? -1 : 1));
  return { files, unreadable: found.unreadable, entered: found.entered, spools: () => found.spools() };
}
