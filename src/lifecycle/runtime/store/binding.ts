import { z } from "zod";
import { threadContentsShape } from "../../domain/projection/plan.ts";

/** Ties a session to a Codex thread, across restarts. */
const bindingShape = z.object({
  threadId: z.string(),
  /** A digest of the settings that a running thread cannot take on. */
  home: z.string(),
  toolFingerprint: z.string(),
  contents: threadContentsShape,
  /** The tags of the instruction blocks that the thread has been sent. */
  instructionTags: z.array(z.string()),
  /** The tags whose blocks are now spelled the other way, so that Codex sent them again after a compaction. */
  respelledTags: z.array(z.string()).default([]),
});
export type Binding = z.infer<typeof bindingShape>;

/** A binding, or the reason why there is none. */
export const bindingStateShape = z.union([bindingShape, z.object({ unusable: z.string() })]);
export type BindingState = z.infer<typeof bindingStateShape>;
