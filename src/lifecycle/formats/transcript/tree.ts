import { InputError } from "../../support/errors.ts";

/** What places an entry in a session's tree. */
export interface Link {
  type: string;
  id: string;
  /** Absent where the entry simply follows the one before. */
  parentId?: string | null;
  appendMode?: unknown;
  /** Of a `leaf` entry: the new active leaf, and the parent that the next entry will name. */
  targetId?: unknown;
  appendParentId?: unknown;
  firstKeptEntryId?: string;
}

interface Node<T> {
  entry: T;
  parent?: Node<T>;
  /** The newest reset on the way to the root. */
  reset?: T;
}

/** Any other type may be named as a parent, but never becomes the active leaf. */
const KNOWN_TYPES = new Set([
  "message",
  "compaction",
  "reset",
  "branch_summary",
  "custom_message",
  "custom",
  "label",
  "model_change",
  "thinking_level_change",
  "session_info",
]);
const NAMED_IN_CYCLE = 5;

const movesLeaf = ({ type, appendMode }: Link): boolean => KNOWN_TYPES.has(type) && appendMode !== "side";

/** Most sessions never branch, and a huge one is then spared its tree. */
const isChain = (entries: Link[]): boolean =>
  entries.every((entry, index) => movesLeaf(entry) && (index === 0 || entry.parentId === entries[index - 1]?.id)) &&
  !entries.some(({ id }) => id === entries[0]?.parentId);

/**
 * The entries from the root to the active leaf, which is not always the last line. As in OpenClaw, an entry goes on
 * from the leaf when its parent is missing, is a side entry just written, or lies before the newest reset.
 */
export function activeBranch<T extends Link>(entries: T[]): T[] {
  if (isChain(entries)) return [...entries];
  const nodes = new Map<unknown, Node<T> | undefined>([[null, undefined]]);
  /** For a parent that was missing or passed over, the entry that took its place. */
  const standIns = new Map<unknown, T>();
  const orphans: T[] = [];
  let leaf: Node<T> | undefined;
  let cursor: unknown = null;

  for (let entry of entries) {
    if (entry.type === "leaf") {
      const target = nodes.get(entry.targetId);
      if (nodes.has(entry.targetId) && target?.reset === leaf?.reset) {
        leaf = target;
        cursor = entry.appendParentId ?? entry.targetId;
      }
      nodes.set(entry.id, leaf);
      continue;
    }
    const { type, id, parentId, firstKeptEntryId } = entry;
    const moves = movesLeaf(entry);
    const named = nodes.get(parentId);
    const isOrphan = !named && !nodes.has(parentId);
    const parent = isOrphan || (moves && (parentId === cursor || named?.reset !== leaf?.reset)) ? leaf : named;
    if (isOrphan) orphans.push(entry);
    if (moves && (isOrphan || (parent !== named && parentId === cursor))) standIns.set(parentId, entry);

    const firstKept = firstKeptEntryId && standIns.get(firstKeptEntryId);
    if (firstKept) entry = { ...entry, firstKeptEntryId: firstKept.id };
    const node = { entry, parent, reset: type === "reset" ? entry : parent?.reset };
    nodes.set(id, node);
    cursor = id;
    if (moves) leaf = node;
  }
  refuseCycles(orphans, (id) => nodes.get(id)?.entry);

  const branch: T[] = [];
  for (let node = leaf; node; node = node.parent) branch.push(node.entry);
  return branch.reverse();
}

/** Parents come before their children, so a cycle has to pass through an entry whose parent had not been seen. */
function refuseCycles(orphans: Link[], find: (id: unknown) => Link | undefined): void {
  const cleared = new Set<Link>();
  for (const orphan of orphans) {
    const path = new Set<Link>();
    for (let entry: Link | undefined = orphan; entry && !cleared.has(entry); entry = find(entry.parentId)) {
      if (path.has(entry)) {
        const cycle = [...path].slice([...path].indexOf(entry)).map(({ id }) => id);
        const named = cycle.length > NAMED_IN_CYCLE ? [...cycle.slice(0, NAMED_IN_CYCLE), "…"] : cycle;
        throw new InputError(`the entries' parents form a cycle: ${[...named, entry.id].join(" → ")}`);
      }
      path.add(entry);
    }
    for (const entry of path) cleared.add(entry);
  }
}

/** What a compaction or reset keeps of the branch that leads up to it. An earlier summary is never kept. */
export function keptBy<T extends Link>(branch: T[], boundary: number): T[] {
  const { firstKeptEntryId } = branch[boundary] ?? {};
  if (firstKeptEntryId === undefined) return [];
  let first = boundary - 1;
  while (first >= 0 && branch[first]?.id !== firstKeptEntryId) first -= 1;
  return first < 0 ? [] : branch.slice(first, boundary).filter(({ type }) => type !== "compaction");
}
