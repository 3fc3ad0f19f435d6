import { z } from "zod";
import { ACCOUNT_ACTIONS } from "../../lifecycle/app/account.ts";
import { setupShape } from "../../lifecycle/domain/settings/setup.ts";
import { DECISIONS } from "../../lifecycle/domain/turn/approvals.ts";
import { change, ofSession, sessionId } from "./shapes.ts";

const attachment = z.object({ name: z.string(), base64: z.string() });

export const conversationRequests = {
  submit: z.object({ sessionId, text: z.string(), attachments: z.array(attachment).optional() }),
  draft: ofSession,
  keepDraft: z.object({ sessionId, text: z.string() }),
  decide: z.object({ sessionId, requestId: z.int(), decision: z.enum(DECISIONS) }),
  stop: ofSession,
  // JSON, which a browser sends, has no word for a setting that was emptied.
  configure: z.object({ sessionId, change, cleared: z.array(setupShape.keyof()).optional() }),
  mute: z.object({ sessionId, rule: z.string(), isMuted: z.boolean() }),
  withdraw: z.object({ sessionId, waitingId: z.int() }),
  account: z.object({ sessionId, action: z.enum(ACCOUNT_ACTIONS) }),
};

export interface ConversationResponses {
  draft: string;
  account: string | undefined;
}
