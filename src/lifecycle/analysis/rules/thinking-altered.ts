import { blocksOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { formatCount, plural } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import { keyOf } from "../context/messages.ts";
import { fieldOf } from "../findings/calls.ts";
import { atMessage } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";

interface Thought {
  text: string;
  signature: string;
}

/** OpenClaw's name for it, the providers' own, and the payload of a redacted block. */
const SIGNATURES = ["thinkingSignature", "signature", "thought_signature", "data"];

const textAt = (block: object, names: string[]): string =>
  names
    .map((name) => fieldOf(block, name))
    .find((value): value is string => typeof value === "string" && value !== "") ?? "";

const thoughtsIn = derived((message: AgentMessage): Thought[] =>
  blocksOf(message)
    .filter(({ type }) => type.endsWith("thinking"))
    .map((block) => ({
      text: textAt(block, ["thinking"]),
      signature: textAt(block, SIGNATURES),
    })),
);

/** The signed thought that `thought` was made from, unless the transcript has it just so. Leaving one out is allowed. */
function originalOf(
  thought: Thought,
  message: AgentMessage,
  known: (Thought & { key: string })[],
): Thought | undefined {
  const { text, signature } = thought;
  if (known.findLast((each) => each.text === text && each.signature === signature)) return undefined;
  const signed = known.filter((each) => each.signature !== "");
  return (
    signed.findLast((each) => each.signature === signature) ??
    signed.findLast((each) => each.text === text && text !== "") ??
    signed.findLast(({ key }) => key === keyOf(message))
  );
}

function describeChange(thought: Thought, original: Thought): string {
  if (thought.text !== original.text)
    return `its text went from ${formatCount(original.text.length)} to ${plural(thought.text.length, "character")}`;
  return `its signature ${thought.signature ? "differs" : "is gone"}`;
}

export const thinkingAltered: Rule = {
  id: "thinking-altered",
  version: 1,
  needs: ["assembly"],
  scope: "turn",
  check(evidence) {
    const { turn, assembly } = evidence;
    if (!assembly || assembly.messages === turn.history) return undefined;
    const { settled } = evidence;
    const suspects = assembly.messages.slice(settled).filter((message) => thoughtsIn(message).length > 0);
    if (suspects.length === 0) return undefined;
    const untouched = new Set(turn.history);
    const rebuilt = suspects.filter((message) => !untouched.has(message));
    if (rebuilt.length === 0) return undefined;

    const known = turn.history.flatMap((each) => thoughtsIn(each).map((thought) => ({ ...thought, key: keyOf(each) })));
    const altered = rebuilt.flatMap((message) =>
      thoughtsIn(message).flatMap((thought) => {
        const original = originalOf(thought, message, known);
        return original ? [{ message, thought, original }] : [];
      }),
    );
    const [first] = altered;
    if (!first) return undefined;
    return {
      severity: "error",
      blame: "engine",
      message: `The assembly changes ${plural(altered.length, "signed thinking block")}, such as ${quote(first.original.text)}: ${describeChange(first.thought, first.original)}.`,
      fix: "Pass a thinking block on exactly as it came, signature and all, or leave all of it out. Providers refuse a request with one that was changed.",
      place: atMessage(turn, "inAssembly", assembly.messages.indexOf(first.message)),
    };
  },
};
