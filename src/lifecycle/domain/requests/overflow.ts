// Few providers have a code for a context that is too long, so their wordings count too.

const OVERFLOW = new RegExp(
  [
    /context[ _](?:length|window|size|limit|overflow)/,
    /request_too_large|request exceeds the maximum size/,
    /(?:prompt|input) (?:is )?too long/,
    /exceeds the maximum number of (?:input )?tokens|input token count.*exceeds/,
    /model token limit|exceeds the model(?:'s maximum context| limit)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
/** A limit on tokens in a minute is worded much alike, and compacting would not help. */
const RATE_LIMIT = /rate[ _]limit|too many requests|tokens per (?:min|day)/i;

export function isOverflow(error: unknown): boolean {
  const { code = "", message, status } = Object(error) as { code?: string; message?: string; status?: number };
  const said = `${code} ${message}`;
  return status !== 429 && !RATE_LIMIT.test(said) && (status === 413 || OVERFLOW.test(said));
}
