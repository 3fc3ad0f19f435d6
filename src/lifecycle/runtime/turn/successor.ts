import { copyFile } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { z } from "zod";
import type { CompactResult } from "../../domain/engine/contract.ts";
import { checkResult } from "../../domain/engine/shapes.ts";
import { requireFile } from "../../support/files.ts";
import { requireUnprotected } from "../store/protection.ts";
import type { SessionState } from "../store/store.ts";
import type { TurnContext } from "./context.ts";

const name = z.string().min(1).nullish();
const successorShape = z
  .object({
    sessionId: name,
    sessionFile: name,
    sessionTarget: z.object({ sessionId: name, sessionKey: name }).nullish(),
  })
  .nullish();

/** Moves the session on to the successor that `compact` named, if it did. Throws where OpenClaw would refuse it. */
export async function adoptSuccessor(context: TurnContext, { result }: CompactResult): Promise<void> {
  const { store, engineHost, plugins } = context;
  const { sessionId: named, sessionFile, sessionTarget } = checkResult("compact", successorShape, result) ?? {};
  const ended = engineHost.target;
  const sessionId = sessionTarget?.sessionId ?? named ?? ended.sessionId;
  const hasFiles = store.policy.storage === "file";
  const file =
    sessionFile && sessionFile !== engineHost.sessionFile && (hasFiles || !sessionTarget)
      ? resolve(store.workspace, sessionFile)
      : undefined;
  if (named && named !== sessionId) throw new Error("The successor's sessionId and sessionTarget disagree");
  if ((sessionTarget?.sessionKey ?? ended.sessionKey) !== ended.sessionKey)
    throw new Error("A successor must keep the session's key");
  if (file && !hasFiles) throw new Error("OpenClaw takes no successor by its sessionFile. Return a sessionTarget.");
  if (sessionId === ended.sessionId && !file) return;
  requireUnprotected(store.state, "move to a successor session");

  const { sessionFile: endedFile } = engineHost;
  const messageCount = hasFiles ? (await store.mirror.messages()).length : 0;
  await store.flush();
  await store.update({ transcript: await transcriptFor(context, sessionId, file) });

  const { sessionKey } = ended;
  const end = { sessionId: ended.sessionId, sessionKey, sessionFile: endedFile, messageCount, reason: "compaction" };
  await plugins.runHook("session_end", { ...end, nextSessionId: sessionId }, ended);
  await plugins.runHook("session_start", { sessionId, sessionKey, resumedFrom: ended.sessionId });
}

/** Without a file, a successor keeps the transcript where that is a file, and starts empty where it is not. */
async function transcriptFor(
  { store }: TurnContext,
  sessionId: string,
  file: string | undefined,
): Promise<SessionState["transcript"]> {
  const { transcript } = store.state;
  if (!file && store.policy.storage === "file") return { ...transcript, sessionId };
  const next = { baseId: transcript.baseId, number: transcript.number + 1, sessionId };
  if (!file) return next;
  requireFile(file, Infinity);
  if (dirname(file) === store.dir && file.endsWith(".jsonl")) return { ...next, fileName: basename(file) };
  // A file elsewhere is not ours to write to.
  await copyFile(file, store.placeOf(next).file);
  return next;
}
