// The names, paths and numbers in a text, which a summary has to keep to the letter.

const PATTERNS = {
  URLs: /\bhttps?:\/\/[^\s"'`<>)\]\\、。]*[\w/]/g,
  "file paths":
    /(?<![\w./~:-])(?:[\w.~-]{0,80}(?:\/[\w.@-]{1,80}){1,30}|[\w-]{1,80}\.(?:[jt]sx?|py|rs|go|json|ya?ml|toml|md|sql|sh|log|csv|txt))(?<![.-])(?!\w)/g,
  commands:
    /(?<=`)[a-z][\w.-]* [^`\n]{1,200}(?=`)|(?<="(?:cmd|command)":")(?:[^"\\]|\\.){1,400}(?=")|(?<=^\$ ).{1,200}$/gm,
  identifiers:
    /(?<![\w./-])(?:[a-z]+[A-Z]\w*|[A-Z][a-z]+[A-Z]\w*|[A-Za-z][A-Za-z\d]*_\w+|[A-Z]{2,}-\d+|[A-Z]-\d{3,}|(?=[a-f]*\d)(?=\d*[a-f])[a-f\d]{7,40})(?![\w/])/g,
  numbers: /(?<![\w./:-])\d(?:[\d,.:-]{0,30}\d)(?![\w/])/g,
};
export type FactKind = keyof typeof PATTERNS;
export const FACT_KINDS = Object.keys(PATTERNS) as FactKind[];

export function extractFacts(texts: string[], kind: FactKind): Set<string> {
  // A projection writes `$name` with a full-width sigil.
  return new Set(texts.flatMap((text) => text.replaceAll("＄", "$").match(PATTERNS[kind]) ?? []));
}

/** Facts of every kind, in any language. A number of one or two digits is in every text by chance. */
export function factsIn(text: string): Set<string> {
  const facts = FACT_KINDS.flatMap((kind) => [...extractFacts([text], kind)]);
  return new Set(facts.filter(({ length }) => length > 2));
}
