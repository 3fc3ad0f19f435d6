import type { Surroundings, Utterance } from "../../domain/gateway.ts";
import { LineFile } from "../index/line-file.ts";
import { textAt } from "../index/reading.ts";
import { SessionImporter } from "./importer.ts";
import { archiveBefore } from "./lineage.ts";
import { promptReportBeside } from "./prompt-report.ts";
const LAST_MESSAGES = 400;

/** What the model would have been sent next. A packed archive has no line that can be read, and so gives nothing. */
function lastWordsIn(archive: string): Utterance[] {
  using importer = new SessionImporter(new LineFile(archive));
  while (importer.scan());
  const last = importer.conversation().events.findLast((event) => event.kind === "turn");
  const items = last ? [...last.before.items.slice(0, last.before.length), ...last.items] : [];
  return items
    .filter(({ role, bytes }) => bytes > 0 && (role === "user" || role === "assistant"))
    .slice(-LAST_MESSAGES)
    .map((item) => ({ role: item.role as Utterance["role"], text: textAt(item) }));
}

/** Of a session that is a file of its own, from the files beside it. */
export const surroundingsOfFile = (path: string, sessionId: unknown): Surroundings => ({
  promptReport: () => promptReportBeside(path, sessionId),
  saidBefore(startedAt) {
    const archive = archiveBefore(path, startedAt);
    return archive === undefined ? [] : lastWordsIn(archive);
  },
});
