import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { harnessIdFor } from "../../domain/settings/selection.ts";
import { allows } from "../../domain/turn/approvals.ts";
import { plural } from "../../support/basics.ts";
import { messageOf } from "../../support/errors.ts";
import { VERSION } from "../../support/installation.ts";
import { writeVersioned } from "../../support/json-files.ts";
import type { Session } from "./session.ts";

const BUNDLE_VERSION = 1;
const BUNDLED_ENTRIES = 200;
const MAX_THREADS = 5;

/** `/diagnostics`: a local bundle and then, with approval, Codex's feedback on the newest threads of the session. */
export async function runDiagnostics(session: Session, note: string, signal: AbortSignal): Promise<{ text: string }> {
  const { store } = session;
  // All of it is read back from the recording, where credentials are already masked. The newest entry holds the note.
  const { entries } = await session.query("timeline", { limit: BUNDLED_ENTRIES });
  const file = join(store.dir, "diagnostics", `${new Date().toISOString().replaceAll(":", "-")}.json`);
  await mkdir(dirname(file), { recursive: true });
  await writeVersioned(file, BUNDLE_VERSION, {
    turnscope: VERSION,
    platform: `${process.platform} ${process.arch}, Node ${process.versions.node}`,
    sessionId: session.id,
    findings: await session.query("findings", { pins: [] }),
    costs: await session.query("costs", undefined),
    timeline: entries,
  });

  const onThisProvider = entries.filter(({ setup }) => setup?.modelSource === store.setup.modelSource);
  const threadIds = [...new Set(onThisProvider.flatMap(({ threadId }) => threadId ?? []))].slice(-MAX_THREADS);
  return { text: `The local bundle is \`${file}\`.\n\n${await offerUpload(session, threadIds, note, signal)}` };
}

/** `/codex diagnostics`: the feedback alone, for the bound thread. */
export async function uploadFeedback(session: Session, note: string, signal: AbortSignal): Promise<{ text: string }> {
  const { binding } = session.runner.codex.threads;
  return { text: await offerUpload(session, "threadId" in binding ? [binding.threadId] : [], note, signal) };
}

/** No thread id is shown unless its feedback was sent. */
async function offerUpload(
  { store, runner }: Session,
  threadIds: string[],
  note: string,
  signal: AbortSignal,
): Promise<string> {
  if (harnessIdFor(store.setup) !== "codex" || threadIds.length === 0)
    return "There is no Codex thread to send feedback on.";
  const detail = `Codex's logs and its whole record of ${plural(threadIds.length, "thread")}, with any that they spawned.${note && `\nNote: ${note}`}`;
  const verdict = await runner.operator.approve({ title: "Send this to OpenAI as feedback?", detail }, signal);
  if (!allows(verdict)) return "Nothing was sent, since the upload was not approved.";

  const lease = await runner.codex.threads.connect();
  const sent: string[] = [];
  const refusals = new Set<string>();
  for (const threadId of threadIds) {
    await lease
      .call("feedback/upload", { classification: "bug", threadId, includeLogs: true, reason: note || undefined })
      .then(
        () => sent.push(`- Thread ${threadId}: \`codex resume ${threadId}\``),
        (error: unknown) => refusals.add(`Codex refused the upload: ${messageOf(error)}`),
      );
  }
  const heading = `Feedback was sent for the webchat session ${store.mirror.sessionId}:`;
  return [...(sent.length > 0 ? [[heading, ...sent].join("\n")] : []), ...refusals].join("\n\n");
}
