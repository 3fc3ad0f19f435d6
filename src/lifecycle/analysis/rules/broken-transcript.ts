import type { BrokenLink } from "../../domain/source.ts";
import { plural } from "../../support/basics.ts";
import type { Entry } from "../conversation/conversation.ts";
import type { Hit } from "../findings/finding.ts";
import { atAudit, atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";

const RESTORE =
  "Restore the missing lines from a backup or an archived copy of the session, and look for what rewrote the file.";

function describe(entry: Entry, { from, field, to }: BrokenLink): Omit<Hit, "blame"> {
  const place = atStep(entry.root);
  if (field === "history_base") {
    const fix =
      "Put the parent's rollout back among Codex's sessions, or beside this file. Codex cannot resume a fork without it.";
    return {
      severity: "warning",
      message: `The thread is a fork, and its earlier history is missing: ${to}.`,
      fix,
      place,
    };
  }
  if (field === "parentId") {
    const message = `The entry ${quote(from)} names the parent ${quote(to)}, which is not in the file, so at least one entry is lost.`;
    return { severity: "error", message, fix: RESTORE, place };
  }
  const compact = entry.last("compact");
  const dropped = compact?.indexed?.fates?.().filter(({ fate }) => fate === "dropped").length;
  return {
    severity: "error",
    message: `The ${compact ? "compaction" : "reset"} keeps everything from the entry ${quote(to)} on, but no such entry leads up to it, so it keeps nothing${dropped ? ` of ${plural(dropped, "message")}` : ""}.`,
    fix: `Point the firstKeptEntryId of ${quote(from)} at an entry before it. ${RESTORE}`,
    place: compact ? atAudit(entry.id, compact.id) : place,
  };
}

export const brokenTranscript: Rule = {
  id: "broken-transcript",
  version: 1,
  needs: [],
  scope: "entry",
  check: (entry) =>
    entry.root.indexed?.breaks?.map((link) => ({ ...describe(entry, link), blame: "input", subject: link.field })),
};
