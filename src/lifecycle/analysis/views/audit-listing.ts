import type { Fate } from "../../domain/audit.ts";
import { head } from "../../support/basics.ts";
import { countTokens } from "../../support/tokens.ts";
import { auditAt } from "../compactions/audits.ts";
import type { Conversation } from "../conversation/conversation.ts";

const PREVIEW_CHARS = 200;

export interface AuditLine {
  fate: Fate;
  role: string;
  /** Its size before the compaction, or after it for one that was added. It leaves out what is `encrypted`. */
  tokens: number;
  preview: string;
  encrypted?: true;
}

export const auditListing = (conversation: Conversation, { spanId }: { spanId: number }): AuditLine[] =>
  auditAt(conversation, spanId).map(({ fate, item: { role, text, encrypted } }) => ({
    fate,
    role,
    tokens: countTokens(text),
    preview: head(text, PREVIEW_CHARS),
    ...(encrypted && { encrypted }),
  }));
