import { parse, type ArrayNode, type ObjectNode, type Token, type ValueNode } from "@humanwhocodes/momoa";

// Changes to a JSON5 text that leave every other character as it is, comments included.

/** A number is a place in a list. */
type Path = readonly (string | number)[];
type Container = ObjectNode | ArrayNode;
type Child = ObjectNode["members"][number] | ArrayNode["elements"][number];

const rangeOf = ({ range }: { range?: number[] }): [number, number] => range as [number, number];
const childrenOf = (node: Container): Child[] => (node.type === "Object" ? node.members : node.elements);
const isContainer = (node: ValueNode | undefined): node is Container =>
  node?.type === "Object" || node?.type === "Array";

/** A member goes by its key, and an element by its text. */
function nameOf(child: Child): string | undefined {
  const node = child.type === "Member" ? child.name : child.value;
  return node.type === "Identifier" ? node.name : node.type === "String" ? node.value : undefined;
}

/** The containers along a path, from the root, for as far as it exists; and what it ends at if all of it does. */
function follow(text: string, path: Path): { containers: Container[]; found?: Child; tokens: Token[] } {
  const { body, tokens = [] } = parse(text.replace(/^\uFEFF/, " "), { mode: "json5", ranges: true, tokens: true });
  const containers: Container[] = [];
  let [node, found]: [ValueNode | undefined, Child?] = [body];
  for (const name of path) {
    if (!isContainer(node)) return { containers, tokens };
    containers.push(node);
    found = childrenOf(node).findLast((child, at) => (typeof name === "number" ? at : nameOf(child)) === name);
    node = found?.value;
  }
  return { containers, found, tokens };
}

/**
 * Adds a member, or without a `value` puts the path's last name into a list. What leads to it is made as needed, and
 * what is there already stays. It goes first, where no comma or comment is in the way.
 */
export function withAdded(text: string, path: Path, value?: unknown): string {
  const { containers, found } = follow(text, path);
  const parent = containers.at(-1);
  if (found || !parent) return text;
  const [name = "", ...below] = path.slice(containers.length - 1).map(String);
  const nested = (names: string[]): unknown =>
    names.length === 1 && value === undefined ? names : names[0] ? { [names[0]]: nested(names.slice(1)) } : value;

  const [first] = childrenOf(parent);
  const space = first ? (/(?:\r?\n[ \t]*| ?)$/.exec(text.slice(0, rangeOf(first)[0]))?.[0] ?? "") : "";
  const json = JSON.stringify(nested(below), undefined, space.includes("\n") ? 2 : 0)?.replaceAll("\n", space);
  const added = parent.type === "Array" ? JSON.stringify(name) : `${JSON.stringify(name)}: ${json}`;
  const at = rangeOf(parent)[0] + 1;
  return `${text.slice(0, at)}${space}${added}${first ? "," : ""}${space || !first ? "" : " "}${text.slice(at)}`;
}

/** Gives a member a value, in the place of any that it has. */
export function withSet(text: string, path: Path, value: unknown): string {
  const { found } = follow(text, path);
  if (!found) return withAdded(text, path, value);
  const [start, end] = rangeOf(found.value);
  return text.slice(0, start) + JSON.stringify(value) + text.slice(end);
}

export const isPresent = (text: string, path: Path): boolean => follow(text, path).found !== undefined;

/** Whether a path ends at a container that holds nothing, not even a comment. */
export function isEmpty(text: string, path: Path): boolean {
  const node = follow(text, path).found?.value;
  return isContainer(node) && text.slice(rangeOf(node)[0] + 1, rangeOf(node)[1] - 1).trim() === "";
}

/** Removes what a path ends at. */
export function withRemoved(text: string, path: Path): string {
  const { found, tokens } = follow(text, path);
  if (!found) return text;
  const [start, end] = rangeOf(found);
  const isCode = ({ type }: Token): boolean => !type.endsWith("Comment");
  const before = tokens.filter((token) => rangeOf(token)[1] <= start);
  const comma = [tokens.find((token) => rangeOf(token)[0] >= end && isCode(token)), before.findLast(isCode)].find(
    (token) => token?.type === "Comma",
  );
  const previous = before.at(-1) as Token;
  const from = previous.type === "LineComment" ? start : rangeOf(previous)[1];
  const cuts: [number, number][] = [[from, end]];
  if (comma) {
    const [at, after] = rangeOf(comma);
    cuts.push([at, from === start && at >= end && text[after] === " " ? after + 1 : after]);
  }
  return cuts
    .toSorted(([a], [b]) => b - a)
    .reduce((left, [cutFrom, cutTo]) => left.slice(0, cutFrom) + left.slice(cutTo), text);
}
