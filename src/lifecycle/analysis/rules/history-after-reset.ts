import { isSummary, textOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { inTranscript } from "../../domain/views/link.ts";
import { head, plural } from "../../support/basics.ts";
import { derived } from "../../support/derived.ts";
import { factsIn } from "../context/facts.ts";
import { keyOf, wordsOf } from "../context/messages.ts";
import { numberOf, threadIdOf, type Turn } from "../conversation/conversation.ts";
import { resetsIn, type Reset } from "../conversation/resets.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atMessage, atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { describeMessage, listed, quote } from "../findings/wording.ts";

/** Enough of a text's start to recognise it once it has been cut or wrapped. Less than the least is there by chance. */
const RECOGNISABLE = { chars: 48, leastBytes: 12 };
/** A summary in other words is known by so many facts. */
const MIN_FACTS = 3;
const WATCHED = { turnsAfter: 10, messagesBefore: 400 };

const FIX_ENGINE =
  "Forget the conversation on before_reset or session_end. The session's key outlives /new, and in OpenClaw so does its id.";

function inFile({ entry, turn, isAsked }: Reset): Hit | undefined {
  const kept = entry.root.indexed?.reset?.kept;
  if (!kept || !isAsked) return undefined;
  const next = entry.conversation.turn(turn + 1);
  return {
    severity: "error",
    blame: "input",
    message: `The reset after turn ${turn} keeps ${plural(kept, "earlier message")} in the context.`,
    evidence: next && listed(next.history.slice(0, kept), describeMessage),
    fix: "Its entry has a firstKeptEntryId, which only an automatic reset should. Update OpenClaw, or start a session with a new id.",
    place: next ? inTranscript(next.id, 0) : atStep(entry.root),
  };
}

function resetBefore(turn: Turn): Reset | undefined {
  const reset = resetsIn(turn.conversation).findLast(({ entry }) => entry.id < turn.id);
  return reset?.isAsked && numberOf(turn) - reset.turn <= WATCHED.turnsAfter ? reset : undefined;
}

/** How the conversation up to a turn can be recognised. What the engine said on its own from the start does not count. */
const marksUpTo = derived((last: Turn): { starts: string[]; facts: string[] } => {
  const spoken = [...last.history.slice(-WATCHED.messagesBefore), ...last.said].filter(
    ({ role }) => role === "user" || role === "assistant",
  );
  const texts = [...spoken, ...(last.assembly?.messages.filter(isSummary) ?? [])].map((each) => textOf(each).trim());
  const first = last.conversation.turn(1);
  const own =
    first?.history.length === 0
      ? [...(first.assembly?.messages.map(wordsOf) ?? []), first.assembly?.systemPromptAddition]
      : [];
  const standing = own.join("\n").replace(first?.root.input.prompt ?? "", "");
  const telling = (marks: Iterable<string>): string[] => [...new Set(marks)].filter((mark) => !standing.includes(mark));
  const starts = texts.map((text) => head(text, RECOGNISABLE.chars));
  return {
    starts: telling(starts.filter((start) => Buffer.byteLength(start) >= RECOGNISABLE.leastBytes)),
    facts: telling(factsIn(texts.join("\n"))),
  };
});

/** The marks of what came before the reset that `texts` have, and that nobody has said again since. */
function leakIn(texts: string[], turn: Turn, reset: Reset): { marks: string[]; what: string } | undefined {
  const last = turn.conversation.turn(reset.turn);
  if (!last || texts.length === 0) return undefined;
  const since = turn.conversation.turns.slice(reset.turn, numberOf(turn) - 1).flatMap(({ said }) => [...said]);
  const said = [...[...turn.history, ...since].map(wordsOf), turn.root.input.prompt].join("\n");
  const given = texts.join("\n");
  const leaked = (marks: string[]): string[] => marks.filter((mark) => given.includes(mark) && !said.includes(mark));
  const [starts, facts] = [leaked(marksUpTo(last).starts), leaked(marksUpTo(last).facts)];
  if (starts.length > 0) return { marks: starts, what: plural(starts.length, "message") };
  return facts.length >= MIN_FACTS ? { marks: facts, what: plural(facts.length, "fact") } : undefined;
}

function inAssembly(evidence: TurnEvidence): Hit | undefined {
  const { turn, assembly } = evidence;
  const reset = resetBefore(turn);
  if (!reset || !assembly) return undefined;
  const isOwn = (message: AgentMessage): boolean => evidence.transcript.count(keyOf(message)) === 0;
  const texts = [...assembly.messages.filter(isOwn).map(wordsOf), assembly.systemPromptAddition ?? ""];
  const leak = leakIn(texts.filter(Boolean), turn, reset);
  if (!leak) return undefined;
  const index = assembly.messages.findIndex((message) => leak.marks.some((mark) => wordsOf(message).includes(mark)));
  return {
    severity: "error",
    blame: "engine",
    message: `The engine still gives the model ${leak.what} from before the reset after turn ${reset.turn}.`,
    evidence: listed(leak.marks, quote),
    fix: FIX_ENGINE,
    place: index < 0 ? { rootId: turn.id, view: "instructions" } : atMessage(turn, "inAssembly", index),
  };
}

/** A session that is paired with its rollout shows what Codex was sent, and on which thread. */
function inThread({ turn }: TurnEvidence): Hit | undefined {
  const reset = turn.engine ? undefined : resetBefore(turn);
  const [sent, threadId] = reset ? [turn.last("model-turn"), threadIdOf(turn)] : [];
  if (!reset || !sent || !threadId) return undefined;
  const common = { severity: "error", place: atStep(sent) } as const;
  if (threadId === threadIdOf(turn.conversation.turn(reset.turn))) {
    return {
      ...common,
      blame: "codex",
      message: `After the reset that followed turn ${reset.turn}, Codex went on with the same thread, which holds all that came before.`,
      fix: "Have the reset drop the session's binding to its thread, or start a session with a new id.",
    };
  }
  const leak = leakIn([sent.input.promptText], turn, reset);
  return (
    leak && {
      ...common,
      blame: "engine",
      message: `Codex was sent ${leak.what} from before the reset after turn ${reset.turn}.`,
      evidence: listed(leak.marks, quote),
      fix: FIX_ENGINE,
    }
  );
}

const id = "history-after-reset";
export const historyAfterReset: Rule[] = [
  {
    id,
    version: 1,
    needs: [],
    scope: "session",
    check: ({ conversation }) => resetsIn(conversation).flatMap((reset) => inFile(reset) ?? []),
  },
  { id, version: 1, needs: ["assembly"], scope: "turn", check: inAssembly },
  { id, version: 1, needs: ["thread"], scope: "turn", check: inThread },
];
