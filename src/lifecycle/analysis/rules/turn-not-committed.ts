import { fieldOf, metGap } from "../findings/calls.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

const HANDOVERS = ["commitTurn", "afterTurn", "ingestBatch", "ingest"] as const;

export const turnNotCommitted: Rule = {
  id: "turn-not-committed",
  version: 2,
  needs: ["assembly"],
  scope: "turn",
  check({ turn }) {
    const { status, yielded } = turn.root.output ?? {};
    if (status !== "completed" || yielded || !turn.engine) return [];
    const calls = turn.steps(...HANDOVERS);
    if (calls.some(metGap)) return [];
    const last = calls.at(-1);
    const hit = (blame: Hit["blame"], cause: string, fix: string): Hit[] => [
      {
        severity: "error",
        blame,
        message: `The turn completed, but ${cause}.`,
        fix,
        place: atStep(last ?? turn.root),
      },
    ];
    if (!last)
      return hit(
        "input",
        "no commitTurn, afterTurn or ingest followed it",
        "Check that the transcript ends in the turn's last reply.",
      );
    if (calls.every(({ error }) => error))
      return hit(
        "engine",
        `${last.kind} failed, so the engine never stored it`,
        `Mend ${last.kind}: the host does not offer a turn twice.`,
      );
    if (last.kind !== "commitTurn") return [];
    if (fieldOf(last.output, "status") === "duplicate")
      return hit(
        "engine",
        "commitTurn called it a duplicate the first time that it saw it",
        "Tell turns apart by advancementKey alone.",
      );
    const messages = fieldOf(last.input, "messages");
    const role = String(fieldOf(Array.isArray(messages) && messages.at(-1), "role"));
    if (["user", "assistant", "toolResult"].includes(role)) return [];
    return hit(
      "input",
      `its terminal anchor is a ${role} entry and not a message`,
      "Write bookkeeping entries before the last reply, or after the commit.",
    );
  },
};
