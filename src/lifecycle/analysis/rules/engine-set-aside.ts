import { policyOf } from "../../domain/settings/hosts.ts";
import type { Entry } from "../conversation/conversation.ts";
import { failedCalls, returnedInvalid } from "../findings/calls.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

/** Any other call that throws costs only itself. */
function afterCompactThrew(entry: Entry): Hit | undefined {
  if (!entry.is("compaction")) return undefined;
  const step = failedCalls(entry).find((each) => each.kind === "compact" && !returnedInvalid(each));
  const id = entry.engine?.id;
  if (!step || id === undefined || id === "legacy") return undefined;
  const next = entry.conversation.ofKind("compaction").find((each) => each.id > entry.id);
  // The other host never does, and loading the plugin anew counts as a restart.
  const isSetAside = next ? next.engine?.id === "legacy" : policyOf(entry.root.input.setup).setsAsideAfterCompact;
  return {
    severity: "warning",
    blame: "engine",
    subject: id,
    message: isSetAside
      ? `compact threw, so OpenClaw sets ${id} aside: until it restarts, /compact goes to legacy in every session. Turns still go to the engine.`
      : `compact threw. OpenClaw would then set ${id} aside until it restarts, although this session still asks it to compact.`,
    fix: "Catch errors in compact, and return ok: false with a reason.",
    place: atStep(step),
  };
}

function whileUncommitted(entry: Entry): Hit | undefined {
  const step = entry.last("engine");
  const { cause, engineId } = step?.input.standIn ?? {};
  if (!step || cause !== "uncommitted") return undefined;
  return {
    severity: "warning",
    blame: "engine",
    subject: `${engineId} uncommitted`,
    message: `legacy ran this turn in place of ${engineId}, which again failed to commit an earlier one. This turn will never be committed to it.`,
    fix: "Mend commitTurn, and have bootstrap import the turns that the engine missed.",
    place: atStep(step),
  };
}

export const engineSetAside: Rule = {
  id: "engine-set-aside",
  version: 4,
  needs: ["assembly"],
  scope: "session",
  check: ({ conversation }) =>
    conversation.entries.flatMap((entry) => afterCompactThrew(entry) ?? whileUncommitted(entry) ?? []),
};
