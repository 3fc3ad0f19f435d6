const MAX_PAGES = 100;

interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}

/** Every item of one of Codex's paged lists. A list that repeats itself or passes the safety limit throws. */
export async function* eachOf<Item extends { id: string }>(
  what: string,
  pageAt: (cursor?: string) => Promise<Page<Item>>,
): AsyncGenerator<Item> {
  const [cursors, ids] = [new Set<string>(), new Set<string>()];
  const requireNew = (seen: Set<string>, key: string): void => {
    if (seen.has(key)) throw new Error(`Codex's list of ${what} runs in a cycle`);
    seen.add(key);
  };

  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages += 1) {
    const { data, nextCursor } = await pageAt(cursor);
    for (const item of data) {
      requireNew(ids, item.id);
      yield item;
    }
    if (nextCursor === null) return;
    requireNew(cursors, (cursor = nextCursor));
  }
  throw new Error(`Codex's list of ${what} is longer than the safety limit of ${MAX_PAGES} pages`);
}
