import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { z } from "zod";
import { namesIn, resolvePath } from "../../support/files.ts";
import { lenientObject } from "../../support/validation.ts";
import { readWithIncludes } from "./includes.ts";

// Where an OpenClaw keeps its things.

const STORE = "openclaw-agent.sqlite";
/** What it keeps beside a session's file. */
export const SIDE_FILES = /\.(?:lock|tmp)$|\.trajectory\.jsonl|\.checkpoint\.[^.]+\.jsonl|\.codex-app-server\.json/;

const homeOfOpenClaw = (): string => resolvePath(process.env.OPENCLAW_HOME?.trim() || homedir(), ".");

function usualStateDir(): string {
  const { OPENCLAW_STATE_DIR: named, OPENCLAW_PROFILE: profile = "" } = process.env;
  if (named) return resolvePath(named, ".");
  const isDefault = ["", "default"].includes(profile.trim().toLowerCase());
  const [own, former] = [isDefault ? ".openclaw" : `.openclaw-${profile.trim()}`, ".clawdbot"].map((name) =>
    join(homeOfOpenClaw(), name),
  ) as [string, string];
  return isDefault && !existsSync(own) && existsSync(former) ? former : own;
}

/** The usual one and, unless that was named, those of the other profiles. */
export function usualStateDirs(): string[] {
  const home = homeOfOpenClaw();
  const names = process.env.OPENCLAW_STATE_DIR ? [] : namesIn(home).filter((name) => /^\.openclaw(?:-|$)/.test(name));
  return [...new Set([usualStateDir(), ...names.map((name) => join(home, name)).filter(isStateFolder)])];
}

export const usualCodexHome = (): string => resolve(process.env.CODEX_HOME || join(homedir(), ".codex"));

export const isStateFolder = (path: string): boolean =>
  ["agents", "openclaw.json"].some((name) => existsSync(join(path, name)));

export function configFileOf(stateDir: string): string {
  const { OPENCLAW_CONFIG_PATH: named } = process.env;
  return named && stateDir === usualStateDir() ? resolvePath(named, ".") : join(stateDir, "openclaw.json");
}

/**
 * A path that a gateway stored, as we see it. In a container, on a mount or in a copy, the gateway knew its folder by
 * another name. Then the path ends in something that is under our name for it.
 */
export function asSeenHere(written: string, stateDir: string): string {
  const path = resolvePath(written, stateDir);
  if (path.startsWith(stateDir + sep)) return path;
  const names = path.split(/[/\\]/);
  const usual = names.findLastIndex((name) => /^\.(?:openclaw|clawdbot)(?:-|$)/.test(name));
  // Under any other name it may well be a folder outside, so that goes first.
  const starts = usual >= 0 ? [usual + 1] : existsSync(path) ? [] : [...names.keys()].slice(2);
  return starts.map((start) => join(stateDir, ...names.slice(start))).find((here) => existsSync(here)) ?? path;
}

export interface AgentPlaces {
  stateDir: string;
  agent: string;
  stores: string[];
  sessionDirs: string[];
  codexHomes: string[];
}

const movesShape = z.object({
  session: lenientObject({ store: z.string().optional() }),
  agents: lenientObject({ entries: z.record(z.string(), z.object({ agentDir: z.string().optional() })).optional() }),
  plugins: lenientObject({
    entries: lenientObject({
      codex: lenientObject({
        config: lenientObject({ appServer: lenientObject({ homeScope: z.string().optional() }) }),
      }),
    }),
  }),
});

/** Where each agent's things may be: where the config says, and in the usual place, as in a folder that was copied. */
export function agentsIn(stateDir: string): AgentPlaces[] {
  const { session, agents, plugins } = movesShape.parse(readWithIncludes(configFileOf(stateDir)));
  const sharesCodex = plugins?.entries?.codex?.config?.appServer?.homeScope === "user";
  const ids = new Set([...namesIn(join(stateDir, "agents")), ...Object.keys(agents?.entries ?? {})]);
  return [...ids].map((agent) => {
    const home = join(stateDir, "agents", agent);
    const moved = (path?: string): string[] =>
      path ? [asSeenHere(path.replaceAll("{agentId}", agent), stateDir)] : [];
    const agentDirs = [join(home, "agent"), ...moved(agents?.entries?.[agent]?.agentDir)];
    // The list of sessions that it names need not be there, but its folder is.
    const [store] = moved(session?.store && dirname(session.store)).map((dir) =>
      join(dir, basename(session?.store ?? "").replaceAll("{agentId}", agent)),
    );
    const ofStore = store ? [store.endsWith(".sqlite") ? store : join(dirname(store), STORE)] : [];
    return {
      stateDir,
      agent,
      stores: [...new Set([...agentDirs.map((dir) => join(dir, STORE)), ...ofStore])],
      sessionDirs: [...new Set([join(home, "sessions"), ...(store ? [dirname(store)] : [])])],
      codexHomes: [
        ...new Set([...agentDirs.map((dir) => join(dir, "codex-home")), ...(sharesCodex ? [usualCodexHome()] : [])]),
      ],
    };
  });
}

/** Whose store or session file a path is, if it lies in a state folder. */
export function agentOfFile(path: string): AgentPlaces | undefined {
  const real = existsSync(path) ? realpathSync(path) : path;
  const home = dirname(dirname(real));
  const isInPlace =
    basename(dirname(home)) === "agents" && (basename(real) === STORE || basename(dirname(real)) === "sessions");
  return isInPlace ? agentsIn(dirname(dirname(home))).find(({ agent }) => agent === basename(home)) : undefined;
}

export const usualPaths = (): [openclaw: string, codex: string] => [usualStateDir(), usualCodexHome()];
