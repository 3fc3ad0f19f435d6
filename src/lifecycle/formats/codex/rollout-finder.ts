import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";

/** A thread that was reverted goes on in a file that has a second id after its own. */
const NAME = /^rollout-.*?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:_[\da-f-]{36})?\.json(?:l(?:\.\w+)?)?$/i;

/** A thread that is known is looked for again only this often, in case it was reverted. */
const RELIST_MS = 10_000;

export const threadOfRollout = (path: string): string | undefined => NAME.exec(basename(path))?.[1];

/** Finds the rollouts of threads in some of Codex's homes. */
export class RolloutFinder {
  readonly #homes: string[];
  #listed?: { at: number; paths: Map<string | undefined, string[]> };

  constructor(homes: string[]) {
    this.#homes = homes;
  }

  /** Codex begins a rollout before a transcript can name its thread, so one listing after `namedAt` is enough. */
  of(threadId: string, namedAt: number): string[] {
    const known = this.#listed?.paths.get(threadId);
    const listedAt = this.#listed?.at ?? 0;
    const isFresh = listedAt > namedAt || (known && Date.now() - listedAt < RELIST_MS);
    if (isFresh && (known ?? []).every((path) => existsSync(path))) return known ?? [];
    const at = Date.now();
    const files = this.#homes
      .flatMap((home) => [join(home, "archived_sessions"), join(home, "sessions")])
      .filter((dir) => existsSync(dir))
      .flatMap((dir) => readdirSync(dir, { recursive: true, encoding: "utf8" }).map((name) => join(dir, name)));
    // One that is being compressed or archived is there twice for a moment.
    const distinct = new Map(
      files
        .toSorted()
        .toReversed()
        .map((path) => [basename(path).split(".")[0], path]),
    );
    this.#listed = { at, paths: Map.groupBy(distinct.values(), threadOfRollout) };
    return this.#listed.paths.get(threadId) ?? [];
  }
}
