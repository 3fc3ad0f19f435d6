import { brotliDecompressSync, constants, unzipSync, zstdDecompressSync } from "node:zlib";
import type { Usage } from "../lifecycle/domain/engine/contract.ts";
import { countsAfter } from "../lifecycle/domain/requests/counts.ts";
import { parseRecord } from "../lifecycle/support/values.ts";
import { MAX_BODY_BYTES, type Sent } from "./wire.ts";

/** Only an event that has one of these is parsed. */
const COUNTS = /"(?:usage|usageMetadata)": ?\{|"prompt_eval_count"/g;

/** The channels carry an answer as it is on the wire, and a client may hang up before its end. */
function decoded(bytes: Buffer, encoding: string | undefined): Buffer {
  const limit = { maxOutputLength: MAX_BODY_BYTES };
  if (encoding === "br")
    return brotliDecompressSync(bytes, { ...limit, finishFlush: constants.BROTLI_OPERATION_FLUSH });
  if (encoding === "zstd") return zstdDecompressSync(bytes, limit);
  return encoding === "gzip" || encoding === "deflate"
    ? unzipSync(bytes, { ...limit, finishFlush: constants.Z_SYNC_FLUSH })
    : bytes;
}

/** Of all that a model answered, only its counts are kept. */
export function countsIn({ api, answer, encoding }: Sent<unknown>): Usage | undefined {
  const text = decoded(Buffer.concat(answer.chunks), encoding).toString("latin1");
  const whole = text.startsWith("{") ? parseRecord(text) : undefined;
  if (whole) return countsAfter(api, whole);
  let usage: Usage | undefined;
  let end = 0;
  for (const { index } of text.matchAll(COUNTS)) {
    if (index < end) continue;
    end = text.indexOf("\n", index) + 1 || text.length;
    usage = countsAfter(api, parseRecord(text.slice(text.indexOf("{", text.lastIndexOf("\n", index)), end)), usage);
  }
  return usage;
}
