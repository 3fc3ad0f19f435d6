/** Controls can move a cursor, and bidi overrides can reorder what follows. Marks that right-to-left text needs are spared. */
const HIDDEN = /(?![\n\t])[\p{Cc}\p{Cs}\u202A-\u202E\u2066-\u2069\uFFFE\uFFFF]/gu;

const escapeOf = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Spells out each character that would act in place of showing. The spelling is JSON's, so JSON keeps its meaning. */
export const visible = (text: string): string => text.replaceAll("\r\n", "\n").replace(HIDDEN, escapeOf);
