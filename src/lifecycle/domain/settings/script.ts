import { z } from "zod";

const MAX_DELAY_MS = 600_000;

/** What the offline model does with one request in place of its own answer. */
export const scriptActionShape = z
  .strictObject({
    delayMs: z.int().min(0).max(MAX_DELAY_MS).optional(),
    text: z.string().optional(),
    tool: z.string().optional(),
    /** A text for a free-form tool, such as `apply_patch`. */
    arguments: z.union([z.record(z.string(), z.json()), z.string()]).optional(),
    error: z.string().optional(),
  })
  .refine(
    ({ text, tool, error }) => [text, tool, error].filter((given) => given !== undefined).length <= 1,
    "give only one of text, tool and error",
  );
export type ScriptAction = z.infer<typeof scriptActionShape>;

export interface Script {
  /** A turn's script is not spent on an automatic compaction inside it. */
  kind: "turn" | "compaction";
  actions: ScriptAction[];
}
