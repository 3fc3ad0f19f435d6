import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { createRequire, Module } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";

// Node's own compile cache is made before a module runs, so it lacks the functions that V8 compiles on their first
// call. This one is made once the library has started, and holds those too.

const CHECKSUM_BYTES = 4;

/** V8 itself would take damaged code, or that of another source of the same length. */
function checksumOf(source: Buffer, code: Buffer): Buffer {
  return Buffer.from(Uint32Array.of(crc32(code, crc32(source))).buffer);
}

function readCode(cacheFile: string, source: Buffer): Buffer | undefined {
  if (!existsSync(cacheFile)) return undefined;
  const stored = readFileSync(cacheFile);
  const code = stored.subarray(CHECKSUM_BYTES);
  return checksumOf(source, code).equals(stored.subarray(0, CHECKSUM_BYTES)) ? code : undefined;
}

/** Runs a CommonJS file. Unless the cache served, `keep` stores what has been compiled by the time it is called. */
export function requireCached(file: string, cacheFile: string): { exports: unknown; keep: () => void } {
  const source = readFileSync(file);
  const script = new Script(Module.wrap(source.toString()), {
    filename: file,
    cachedData: readCode(cacheFile, source),
  });
  const require = createRequire(file);
  const module = (require.cache[file] = new Module(file));
  const run = script.runInThisContext() as (...scope: unknown[]) => void;
  run(module.exports, require, module, file, dirname(file));

  const keep = (): void => {
    if (script.cachedDataRejected === false) return;
    const code = script.createCachedData();
    // Only speed is at stake.
    writeFile(cacheFile, [checksumOf(source, code), code]).catch(() => undefined);
  };
  return { exports: module.exports, keep };
}
