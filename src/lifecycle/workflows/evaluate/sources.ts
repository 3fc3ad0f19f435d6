import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { dearestFirst } from "../../domain/totals.ts";
import type { FileRequest } from "../../formats/index/status.ts";
import { codexRollout } from "../../formats/known/codex-rollout.ts";
import { openclawStore } from "../../formats/known/openclaw-store.ts";
import { isStateFolder } from "../../formats/openclaw/state-paths.ts";
import { isSessionDir, readSessionState, recordingFileIn } from "../../runtime/store/store.ts";
import { plural } from "../../support/basics.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { sessionsDirIn } from "../../support/installation.ts";
import { Scan } from "../scan/scan.ts";
import type { ScannedSession } from "../scan/scanned.ts";
import type { ReadSession } from "./lane.ts";
import type { Lanes } from "./lanes.ts";
import type { Evaluation } from "./report.ts";

const MAX_SESSIONS = 200;
/** A gateway can have thousands, of which a few make most of the bill. */
const DEAREST_OF_GATEWAY = 20;

/** A file, a folder to scan, or a stored session's id. */
export type Input = Pick<FileRequest, "path" | "session">;

interface Source extends Input {
  /** The user named it, so it is a fault if it cannot be played. */
  isNamed?: boolean;
  stored?: { title: string; pins: string[] };
}

type Skipped = Evaluation["skipped"];
type Surroundings = { home: string; signal: AbortSignal };

async function sourcesOf({ path, session }: Input, around: Surroundings, skipped: Skipped): Promise<Source[]> {
  const dir = existsSync(path) ? resolve(path) : join(sessionsDirIn(around.home), path);
  if (isSessionDir(dir)) return [{ path: recordingFileIn(dir), isNamed: true, stored: readSessionState(dir) }];
  if (!existsSync(path)) throw new InputError(`${path} is neither a file, a folder nor a stored session`);
  if (!statSync(path).isDirectory()) return [{ path: resolve(path), session, isNamed: true }];

  // A scan leaves out copies, and the rollouts of the sessions that it lists.
  const { sessions, unreadable } = await new Scan({ folders: [dir] }, around).run();
  skipped.push(...unreadable);
  const asSource = (each: ScannedSession): Source => ({
    path: each.path,
    session: each.format === openclawStore.id ? each.session : undefined,
  });
  if (session !== undefined) {
    const [chosen] = sessions
      .filter(({ key, session: id }) => key === session || id === session)
      .toSorted((a, b) => b.lastActiveAt - a.lastActiveAt);
    if (!chosen) throw new InputError(`${path} holds no session ${session}`);
    return [{ ...asSource(chosen), isNamed: true }];
  }
  if (!isStateFolder(dir)) return sessions.map(asSource);

  const own = sessions
    .filter(({ format }) => format !== codexRollout.id)
    .toSorted((a, b) => dearestFirst(a.usage, b.usage));
  const left = own.length - DEAREST_OF_GATEWAY;
  if (left > 0)
    skipped.push({
      path: dir,
      reason: `Only its ${DEAREST_OF_GATEWAY} dearest sessions were played, and ${plural(left, "other")} not`,
    });
  return own.slice(0, DEAREST_OF_GATEWAY).map(asSource);
}

function requireFew(sources: Source[]): void {
  if (sources.length > MAX_SESSIONS)
    throw new InputError(`These are ${sources.length} sessions, and the limit is ${MAX_SESSIONS}. Name fewer.`);
}

/** Every session among the inputs, each once. A store stands for all of its own, unless one is chosen. */
export async function readSessions(
  inputs: Input[],
  sought: string[],
  lanes: Lanes,
  around: Surroundings,
): Promise<{ sessions: ReadSession[]; skipped: Skipped }> {
  const skipped: Skipped = [];
  const read: ReadSession[] = [];
  async function readAll(sources: Source[]): Promise<Source[]> {
    requireFew(sources);
    const offset = read.length;
    const siblings: Source[] = [];
    await lanes.run([...sources.entries()], async (lane, [index, { path, session, isNamed, stored }]) => {
      try {
        const found = await lane.read({ path, session }, sought);
        read[offset + index] = { ...found, ...(stored && { title: stored.title, pins: stored.pins }) };
        if (session === undefined) siblings.push(...found.siblings.map((id) => ({ path, session: id })));
      } catch (error) {
        if (isNamed && !around.signal.aborted) throw error;
        skipped.push({ path, session, reason: messageOf(error).replace(`${path} `, "It ") });
      }
    });
    requireFew([...sources, ...siblings]);
    return siblings;
  }

  const sources: Source[] = [];
  for (const input of inputs) sources.push(...(await sourcesOf(input, around, skipped)));
  await readAll(await readAll(sources));
  const sessions = [...Map.groupBy(read.flat(), ({ digest }) => digest).values()].flatMap((same) => same.slice(0, 1));
  if (sessions.length === 0 && !around.signal.aborted)
    throw new InputError(`There is no session to play in ${inputs.map(({ path }) => path).join(", ")}`);
  return { sessions, skipped };
}
