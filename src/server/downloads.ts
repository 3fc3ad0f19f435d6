import { createReadStream, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { Readable } from "node:stream";
import { newToken } from "../lifecycle/support/loopback.ts";
import { makeScratchFolder } from "../lifecycle/support/scratch.ts";

const KEPT_MS = 10 * 60_000;

/** Exports that wait for a browser to fetch them, in a private folder. */
export class Downloads implements AsyncDisposable {
  readonly #scratch: string;
  readonly #ready = new Map<string, string>();

  constructor(home: string) {
    this.#scratch = makeScratchFolder(join(home, "downloads"));
  }

  async offer<T>(name: string, write: (path: string) => Promise<T>): Promise<{ result: T; id: string }> {
    const [id, folder] = [newToken(), await mkdtemp(join(this.#scratch, "for-"))];
    const expire = (): void => {
      this.#ready.delete(id);
      rm(folder, { recursive: true, force: true }).catch(() => undefined);
    };
    const result = await write(join(folder, name)).finally(() => setTimeout(expire, KEPT_MS).unref());
    this.#ready.set(id, join(folder, name));
    return { result, id };
  }

  responseTo(id: string): Response | undefined {
    const path = this.#ready.get(id);
    if (path === undefined) return undefined;
    const headers = {
      "content-type": "application/octet-stream",
      "content-length": String(statSync(path).size),
      "content-disposition": `attachment; filename="${basename(path)}"`,
    };
    return new Response(Readable.toWeb(createReadStream(path)) as ReadableStream, { headers });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return rm(this.#scratch, { recursive: true, force: true });
  }
}
