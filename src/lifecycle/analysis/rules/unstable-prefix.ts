import { formatCount } from "../../support/basics.ts";
import { additionOf, keyOf, startsWith } from "../context/messages.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import { atMessage } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { costOfMiss, sizedCallsIn } from "../findings/spending.ts";
import { describeMessage } from "../findings/wording.ts";
import { breaksPrefix, prefixOf, type Prefix } from "../requests/prefix.ts";

// What changes from one turn to the next without a reason defeats the provider's prompt cache.

/** The first message that the engine changed or slipped in among those that it had sent the turn before. */
function rewrittenAt({ turn, assembly, previous, transcript }: TurnEvidence): number {
  if (!assembly || !previous?.assembly || startsWith(assembly.messages, previous.assembly.messages)) return -1;
  const [before, now] = [previous.assembly.messages, assembly.messages.map(keyOf)];
  const sent = new Set(before.map(keyOf));
  const fresh = new Set(turn.history.slice(previous.turn.history.length).map(keyOf));
  const firstFresh = now.findIndex((key) => fresh.has(key) && !sent.has(key));
  const old = now.slice(0, firstFresh < 0 ? undefined : firstFresh);
  const index = old.findIndex((key) => !sent.has(key) && transcript.count(key) === 0);
  // Past everything that was sent before, a message of the engine's own only extends the prefix.
  return index >= 0 && index < before.length ? index : -1;
}

function describeCache({ broken, cachedTokens, sharedTokens, freshTokens }: Prefix): string {
  const cached =
    cachedTokens === undefined
      ? ""
      : `, and ${formatCount(cachedTokens)} of ${formatCount(sharedTokens + freshTokens)} were cached`;
  return broken
    ? `${formatCount(broken.lostTokens)} tokens of the previous request could not be reused${cached}`
    : `Codex's thread only grows, so the request's prefix held${cached}`;
}

export const unstablePrefix: Rule = {
  id: "unstable-prefix",
  version: 4,
  needs: ["assembly"],
  scope: "turn",
  check(evidence) {
    const { turn, input, assembly, previous } = evidence;
    if (!assembly || !previous?.assembly) return undefined;
    if (evidence.compactions.length > 0 || input.heartbeat || previous.input.heartbeat) return undefined;
    const [earlier, request] = [previous.turn.requests.at(-1), turn.requests[0]];
    const rewritten = rewrittenAt(evidence);
    const additionChanged = additionOf(assembly) !== additionOf(previous.assembly);
    const isEnginesOwn = additionChanged || rewritten >= 0;
    const mayBeBroken = turn.projection?.mode !== "none" && earlier && request && breaksPrefix(earlier, request);
    if (!isEnginesOwn && !mayBeBroken) return undefined;

    const prefix = earlier && request && prefixOf(turn.conversation, earlier, request);
    const broken = prefix?.broken?.beforePrompt && prefix.broken.source !== "runtime" ? prefix.broken : undefined;
    if (!isEnginesOwn && !broken) return undefined;

    const cause = additionChanged
      ? "systemPromptAddition changed"
      : rewritten >= 0
        ? `Message ${rewritten + 1} of the assembly changed to ${describeMessage(assembly.messages[rewritten])}`
        : `The request changed in “${broken?.label}”`;
    const [before, call] = [sizedCallsIn(previous.turn).at(-1), sizedCallsIn(turn)[0]];
    const inInstructions = { rootId: turn.id, spanId: turn.last("assemble")?.id, view: "instructions" } as const;
    return {
      severity: "warning",
      blame: "engine",
      subject: String(additionChanged),
      weight: broken?.lostTokens,
      cost: before && call && broken && costOfMiss(call, before),
      message: `${cause} with no compaction since the turn before${prefix ? `; ${describeCache(prefix)}` : ""}.`,
      fix: additionChanged
        ? "Keep times, counts and per-turn recall out of systemPromptAddition: most runtimes put it before the history."
        : "Only append between compactions. Drop or rewrite old messages in rare, large steps.",
      place:
        broken && request
          ? { rootId: turn.id, spanId: request.id, view: "request-diff" }
          : additionChanged
            ? inInstructions
            : atMessage(turn, "inAssembly", rewritten),
    };
  },
};
