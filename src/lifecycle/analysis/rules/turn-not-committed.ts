import { policyOf } from "../../domain/settings/hosts.ts";
import { kindOf } from "../conversation/turn-kind.ts";
import { fieldOf, metGap } from "../findings/calls.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import { outlinesOf } from "../findings/outlines.ts";
import type { Rule } from "../findings/rule.ts";

const HANDOVERS = ["commitTurn", "afterTurn", "ingestBatch", "ingest"] as const;
const OFFERED_AGAIN =
  "OpenClaw offers the turn again before each later one, and runs those on legacy until it is taken.";

export const turnNotCommitted: Rule = {
  id: "turn-not-committed",
  version: 4,
  needs: ["assembly"],
  scope: "turn",
  check({ turn }) {
    const { status, yielded } = turn.root.output ?? {};
    if (status !== "completed" || yielded || !turn.engine) return [];
    // A commit that comes before the assembly is an earlier turn's, offered again.
    const calls = turn.steps(...HANDOVERS).filter(({ id }) => id > (turn.last("assemble")?.id ?? 0));
    if (calls.some(metGap) || turn.last("engine")?.indexed?.isIncomplete) return [];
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
    // OpenClaw commits only what a user's message began, and so not a sub-agent's report.
    if (!last && (kindOf(turn) !== "chat" || outlinesOf(turn)[0]?.role !== "user") && !turn.conversation.has("host"))
      return [];
    if (!last)
      return hit(
        "input",
        "no commitTurn, afterTurn or ingest followed it",
        "Check that the transcript ends in the turn's last reply.",
      );
    if (last.kind === "commitTurn" && last.error)
      return hit("engine", "commitTurn failed, so the engine has not stored it", `Mend commitTurn. ${OFFERED_AGAIN}`);
    if (calls.every(({ error }) => error))
      return hit(
        "engine",
        `${last.kind} failed, so the engine never stored it`,
        `Mend ${last.kind}: only commitTurn is offered a turn twice.`,
      );
    if (last.kind !== "commitTurn") return [];
    const answer = fieldOf(last.output, "status");
    if (
      last.endedAt !== null &&
      policyOf(turn.root.input.setup).requiresCommits &&
      answer !== "committed" &&
      answer !== "duplicate"
    )
      return hit(
        "engine",
        'commitTurn answered neither "committed" nor "duplicate"',
        `Return { status: "committed" }. ${OFFERED_AGAIN}`,
      );
    if (answer === "duplicate")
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
