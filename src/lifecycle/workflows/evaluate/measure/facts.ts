import { extractFacts } from "../../../analysis/context/facts.ts";
import { isRecord } from "../../../support/values.ts";
import type { Miss } from "../report.ts";

const KINDS = { command: "commands", url: "URLs", path: "file paths", identifier: "identifiers" } as const;
const COMMAND_KEYS = ["cmd", "command"];
/** The runtime states the working folder in every request. */
const FOLDER_KEYS = ["cwd", "workdir"];
const MAX_COMMAND_CHARS = 400;
const MIN_CHARS = 3;
const WORD = /\w+/g;

/** The texts in a tool call's arguments, as the tool gets them and not as JSON escapes them. */
export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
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
  const facts = new Map<string, Miss["kind"]>(commands.map((command) => [command, "command"]));
  for (const [kind, pattern] of Object.entries(KINDS)) {
    for (const fact of extractFacts(texts, pattern))
      if (fact.length >= MIN_CHARS && !facts.has(fact)) facts.set(fact, kind as keyof typeof KINDS);
  }
  return facts;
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
