import { MASK } from "../../support/credentials.ts";
import { mask } from "../../support/secrets.ts";
import type { ReadSession } from "./lane.ts";
import type { Question } from "./questions.ts";

// The pins and questions that a user asks about, which may be credentials.

/** As the session is played, in which a credential has a stand-in. One that it lacks matches nothing. */
export const spelledIn = ({ spellings }: ReadSession, text: string): string =>
  new Map(spellings).get(text) ?? mask(text).replaceAll(MASK, "[a credential]");

interface Asked {
  pins: string[];
  questions: Question[];
}

export const askedOf = (read: ReadSession, { pins, questions }: Asked): Asked => ({
  pins: [...new Set([...pins, ...read.pins].map((pin) => spelledIn(read, pin)))],
  questions: questions.map(({ ask, expect }) => ({ ask: mask(ask), expect: spelledIn(read, expect) })),
});

/** What is kept, to play a session again: only what some session holds, since the rest may be a credential too. */
export function askedOfAll(sessions: ReadSession[], request: Asked): Asked {
  const asked = sessions.map((read) => {
    const isThere = (text: string): boolean => new Map(read.spellings).get(text) !== undefined;
    const questions = request.questions.filter(({ expect }) => isThere(expect));
    return askedOf(read, { pins: request.pins.filter(isThere), questions });
  });
  const questions = new Map(asked.flatMap((each) => each.questions).map((each) => [JSON.stringify(each), each]));
  return { pins: [...new Set(asked.flatMap(({ pins }) => pins))], questions: [...questions.values()] };
}
