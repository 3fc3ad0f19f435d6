const MIN_CHARS = 4096;
const START = /^(data:[\w/+.-]{1,64};base64,)?[A-Za-z\d+/]{256}/;

/** Whether a text is long and begins as base64 does, bare or in a data URL. Such a text is nearly always an image. */
export const looksLikeBase64 = (text: string): boolean => text.length >= MIN_CHARS && START.test(text);

/** The same, having read all of it. */
export function isLongBase64(text: string): boolean {
  if (!looksLikeBase64(text)) return false;
  const data = text.slice(START.exec(text)?.[1]?.length);
  // Many times quicker than a pattern.
  return Buffer.from(data, "base64").toString("base64") === data;
}
