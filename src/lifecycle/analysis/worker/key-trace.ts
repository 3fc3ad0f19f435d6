import { FollowedFile } from "../../formats/followed-file.ts";
import type { FileRequest } from "../../formats/index/status.ts";
import { predecessorOf } from "../../formats/openclaw/lineage.ts";
import type { OpenFile } from "../../formats/opened.ts";
import { MASK } from "../../support/credentials.ts";
import { conversationOf } from "../conversation/conversation.ts";
import { traceOf, type Trace } from "../views/trace.ts";

/** A cron job has a session for each run. */
const MAX_EARLIER_SESSIONS = 50;

const isFound = ({ first, events }: Trace): boolean => first !== undefined || events.length > 0;
const before = ({ source, status }: OpenFile): FileRequest | undefined =>
  predecessorOf(status, source.roots()[0]?.startedAt ?? Date.now());

/** Traces a text in a session and, if that never had it, back through the earlier sessions of its key. */
export async function traceAcrossResets(
  file: OpenFile,
  text: string,
  snapshotsDir: string,
  signal?: AbortSignal,
): Promise<Trace> {
  const conversation = conversationOf(file.source);
  const own = traceOf(conversation, { text });
  let request = isFound(own) ? undefined : before(file);
  for (let left = MAX_EARLIER_SESSIONS; request && left > 0; left -= 1) {
    await using followed = new FollowedFile(request, snapshotsDir, signal);
    const earlier = await followed.readAll();
    const trace = traceOf(conversationOf(earlier.source), { text });
    const { conversationId, session = conversationId ?? earlier.status.title } = earlier.status;
    if (isFound(trace))
      return {
        ...traceOf(conversation, { text: trace.text.includes(MASK) ? text : trace.text, lastIn: session }),
        earlier: { ...trace, session, file: request },
      };
    request = before(earlier);
  }
  return own;
}
