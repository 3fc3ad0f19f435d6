import { z } from "zod";

/** What makes a session a branch of a thread in the user's own Codex. It is set at creation and never removed. */
export const supervisedShape = z.object({
  /** The app-server that the branch belongs to: a Codex home, or a URL. */
  connection: z.string(),
  sourceThreadId: z.string(),
  /** The source's last terminal turn when the branch was made. Absent if it had none. */
  lastTurnId: z.string().optional(),
  /** The branch's own thread, with the model that Codex chose for it. Absent until the first turn. */
  canonical: z.object({ threadId: z.string(), model: z.string(), modelProvider: z.string() }).optional(),
  /** The user has given up the binding, so the chat runs no more turns and can be deleted. */
  released: z.boolean().optional(),
});
export type Supervised = z.infer<typeof supervisedShape>;
