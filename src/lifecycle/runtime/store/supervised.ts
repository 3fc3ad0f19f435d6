import { z } from "zod";

/** What makes a session a branch of a thread in the user's own Codex. Once set, it is never removed. */
export const supervisedShape = z.object({
  /** The app-server that the branch belongs to: a Codex home, or a URL. */
  connection: z.string(),
  sourceThreadId: z.string(),
  /** The source's last terminal turn when the branch was made. */
  lastTurnId: z.string(),
  /** The branch's own, canonical thread. Absent until the first turn. */
  threadId: z.string().optional(),
  /** The user has given up the binding, so the chat runs no more turns and can be deleted. */
  released: z.boolean().optional(),
});
export type Supervised = z.infer<typeof supervisedShape>;

/** Why a branch has no thread yet. Without a binding for any other reason, it must not get one. */
export const PENDING = "the branch's first turn";
