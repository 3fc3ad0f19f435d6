import { z } from "zod";
import { change, ofSession, sessionId } from "./shapes.ts";

export const conversationRequests = {
  submit: z.object({ sessionId, text: z.string() }),
  stop: ofSession,
  configure: z.object({ sessionId, change }),
  account: z.object({ action: z.enum(["read", "chatgpt", "key", "sign-out"]) }),
};

export interface ConversationResponses {
  account: string | undefined;
}
