const GRAM_CHARS = 12;
const BITS = 26;
/** Characters that no way of writing a text changes. */
const PLAIN = /[\w./-]+/g;

const extended = (hash: number, text: string, at: number): number =>
  Math.imul(hash + text.charCodeAt(at), 0x9e37_79b1) ^ (hash >>> 15);

/** Tells whether every stretch of up to `GRAM_CHARS` plain characters in a text passes `visit`, by its hash. */
function everyGram(text: string, visit: (bit: number) => unknown): boolean {
  for (const [run] of text.matchAll(PLAIN)) {
    for (let start = 0; start < run.length; start += 1) {
      for (let at = start, hash = 0; at < Math.min(run.length, start + GRAM_CHARS); at += 1) {
        hash = extended(hash, run, at);
        if (!visit(hash >>> (32 - BITS))) return false;
      }
    }
  }
  return true;
}

/** For many short texts that are sought in one long one: tells at once whether that may hold each. It never wrongly says no. */
export function sieveOf(text: string): (sought: string) => boolean {
  const seen = new Uint8Array(2 ** BITS / 8);
  everyGram(text, (bit) => (seen[bit >> 3] = (seen[bit >> 3] ?? 0) | (1 << (bit & 7))));
  return (sought) => everyGram(sought, (bit) => (seen[bit >> 3] ?? 0) & (1 << (bit & 7)));
}
