/** The newest entries. They come without token counts, so that the conversation does not wait for the tokenizer. */
export const NEWEST_ENTRIES = { limit: 100, uncounted: true };
