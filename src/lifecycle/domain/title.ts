import { head } from "../support/basics.ts";
import { mask } from "../support/secrets.ts";

const TITLE_CHARS = 60;

/** What a message is called in the queue, and a session after its first message. */
export const labelOf = (text: string): string => head(mask(text).trim(), TITLE_CHARS).replace(/\s+/g, " ");
