// The one estimate of tokens, for where neither the provider's count nor the tokenizer is at hand.

const BYTES_PER_TOKEN = 4;

export const estimateTokensIn = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);

/** By its bytes, since its characters would be several times too few for Japanese or Chinese. */
export const estimateTokensOf = (text: string): number => estimateTokensIn(Buffer.byteLength(text));
