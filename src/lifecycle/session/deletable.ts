import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../support/errors.ts";
import { readVersioned } from "../support/json-files.ts";

const protectionShape = z.object({
  supervised: z.object({ released: z.boolean().optional() }).optional(),
  disposable: z.boolean().optional(),
});

/** Reads no more than it must, from a file of any version, so that damage elsewhere in it lifts no protection. */
function readProtection(dir: string): z.infer<typeof protectionShape> {
  try {
    return readVersioned(join(dir, "session.json"), Infinity, protectionShape, "JSON");
  } catch {
    return {};
  }
}

/** Refuses a supervised chat that has not been released, whether or not it can be opened. */
export function requireDeletable(dir: string): void {
  const { supervised, disposable } = readProtection(dir);
  if (supervised && !supervised.released && !disposable) {
    throw new InputError(
      "This chat protects its binding to a Codex thread. It cannot be deleted until you release it.",
    );
  }
}
