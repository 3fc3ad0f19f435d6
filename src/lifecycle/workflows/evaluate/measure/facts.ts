import { extractFacts } from "../../../analysis/context/facts.ts";
import { sentencesOf } from "../../../analysis/findings/phrases.ts";
import { answerTo } from "../../../analysis/findings/questions.ts";
import { textOf } from "../../../domain/engine/messages.ts";
import { wordsIn } from "../../../domain/turn/origin.ts";
import { isRecord } from "../../../support/values.ts";
import type { PlayedTurn } from "../playbook.ts";
import type { Miss } from "../report.ts";

const KINDS = { command: "commands", url: "URLs", path: "file paths", identifier: "identifiers" } as const;
const COMMAND_KEYS = ["cmd", "command"];
/** The runtime states the working folder in every request. */
const FOLDER_KEYS = ["cwd", "workdir"];
const MAX_COMMAND_CHARS = 400;
const MIN_CHARS = 3;
/** The instructions give these in every request. */
const SIGNALS = ["NO_REPLY", "HEARTBEAT_OK"];
/** OpenClaw's mirror of a Codex thread has each command inside the shell that ran it. */
const SHELL_WRAPPER = /^(?:\/usr)?\/bin\/(?:ba|z|da)?sh -l?c (["']?)([^]*)\1$/;
const ASKED_WITHIN_TURNS = 150;
const WORD = /\w+/g;

/** The texts in a tool call's arguments, as the tool gets them and not as JSON escapes them. */
export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value.replace(SHELL_WRAPPER, "$2")];
  if (Array.isArray(value) && SHELL_WRAPPER.test(value.join(" "))) return textsIn(value.at(-1));
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => (FOLDER_KEYS.includes(key) ? [] : textsIn(item)));
}

/** The paths, identifiers, URLs and commands in a tool call. */
export function factsOfCall(given: unknown): Map<string, Miss["kind"]> {
  const texts = textsIn(given);
  // A command that is a list of arguments ends in the line that its shell runs.
  const commands = COMMAND_KEYS.flatMap((key) => (isRecord(given) ? textsIn(given[key]).slice(-1) : []))
    .map((command) => command.trim())
    .filter((command) => command.includes(" ") && command.length <= MAX_COMMAND_CHARS);
  return factsOfTexts(texts, new Map(commands.map((command) => [command, "command"])));
}

export function factsOfTexts(texts: string[], facts = new Map<string, Miss["kind"]>()): Map<string, Miss["kind"]> {
  for (const [kind, pattern] of Object.entries(KINDS)) {
    for (const fact of extractFacts(texts, pattern))
      if (fact.length >= MIN_CHARS && !facts.has(fact) && !SIGNALS.includes(fact))
        facts.set(fact, kind as keyof typeof KINDS);
  }
  return facts;
}

/** By turn, what its prompt asks for: the names in the earlier sentences that its questions are about. */
export function answersAskedIn(turns: PlayedTurn[]): Map<number, string[]> {
  const said = turns.map(({ prompt, messages }) => {
    const reply = messages.findLast(({ role }) => role === "assistant");
    return { asked: sentencesOf(wordsIn(prompt)), replied: sentencesOf(reply ? textOf(reply) : "") };
  });
  const answersIn = ({ number, messages }: PlayedTurn, at: number): [number, string[]] => {
    // What a turn needs for its tools shows in their calls.
    const questions = messages.some(({ role }) => role === "toolResult")
      ? []
      : (said[at]?.asked ?? []).filter(({ isQuestion }) => isQuestion);
    const earlier =
      questions.length === 0
        ? []
        : said
            .slice(Math.max(0, at - ASKED_WITHIN_TURNS), at)
            .flatMap(({ asked, replied }) => [...asked, ...replied].map((phrase) => ({ phrase })));
    return [number, questions.flatMap((question) => answerTo(question, earlier)?.answer.slice(0, 1) ?? [])];
  };
  return new Map(turns.map(answersIn));
}

/** Where a text names a fact, and not some longer name that it is a part of. */
export function indexOfName(text: string, fact: string): number {
  const isInWord = (at: number): boolean => /\w\w/.test((text[at - 1] ?? "") + (text[at] ?? ""));
  let at = text.indexOf(fact);
  while (at >= 0 && (isInWord(at) || isInWord(at + fact.length))) at = text.indexOf(fact, at + 1);
  return at;
}

/** Finds any of thousands of facts in one pass over a text. */
export class FactFinder {
  /** Each fact is filed under the one of its words that the fewest facts share. */
  readonly #byWord: Map<string, string[]>;
  readonly #literals: string[];

  /** `literals` are matched anywhere, as pins are, since not every language has words that a pattern can tell. */
  constructor(facts: Iterable<string>, literals: string[] = []) {
    const wordsOf = new Map([...facts].map((fact) => [fact, fact.match(WORD) ?? []]));
    const shared = Map.groupBy([...wordsOf.values()].flat(), (word) => word);
    const rarity = (word: string): number => shared.get(word)?.length ?? 0;
    const rarestOf = (fact: string): string => wordsOf.get(fact)?.toSorted((a, b) => rarity(a) - rarity(b))[0] ?? "";
    this.#byWord = Map.groupBy(wordsOf.keys(), rarestOf);
    this.#literals = literals;
  }

  in(text: string): Set<string> {
    const likely = [...new Set(text.match(WORD))].flatMap((word) => this.#byWord.get(word) ?? []);
    return new Set([
      ...likely.filter((fact) => indexOfName(text, fact) >= 0),
      ...this.#literals.filter((literal) => text.includes(literal)),
    ]);
  }
}
