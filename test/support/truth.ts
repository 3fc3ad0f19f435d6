import { conversationOf } from "../../src/lifecycle/analysis/conversation/conversation.ts";
import { pinTrails } from "../../src/lifecycle/analysis/held/trail.ts";
import { traceOf } from "../../src/lifecycle/analysis/views/trace.ts";
import { readWhole } from "../../src/lifecycle/app/commands/read-whole.ts";

/** For each turn, the text of the last request that the model got, if it got one. */
export type Truth = (string | undefined)[];

const FACT = /(?:KEEP|DROP|TKT)-\d+/g;

/** Holds the trace of every fact, at every turn, to the requests. */
export function scoreSession(path: string, session: string, truth: Truth, home: string) {
  return readWhole(path, { session }, { home }, ({ source }) => {
    const conversation = conversationOf(source);
    const score = { right: 0, unknown: 0, wrong: [] as string[] };
    for (const text of new Set(truth.join().match(FACT))) {
      const { events } = traceOf(conversation, { text });
      for (const [index, request] of truth.entries()) {
        if (!request) continue;
        const { state } = events.find(({ turn, lastTurn }) => turn <= index + 1 && index + 1 <= lastTurn) ?? {};
        if (state === "unknown") score.unknown += 1;
        else if ((state === "present" || state === "only-in-summary") === request.includes(text)) score.right += 1;
        else score.wrong.push(`${text} is ${state} in turn ${index + 1}`);
      }
    }
    const [{ turns }] = pinTrails(conversation, { pins: ["any"] });
    for (const { turn, state } of turns)
      if ((state === "not-sent") === Boolean(truth[turn - 1])) score.wrong.push(`Turn ${turn} is ${state}`);
    const assembled = conversation.turns.filter(({ assembly }) => assembly).length;
    return { ...score, assembled, evidence: [...new Set(turns.flatMap(({ evidence }) => evidence ?? []))] };
  });
}
