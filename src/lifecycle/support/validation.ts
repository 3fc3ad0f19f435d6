import { z } from "zod";
import { InputError } from "./errors.ts";

const SHOWN_ISSUES = 5;

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, SHOWN_ISSUES)
    .map(({ path, message }) => (path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message))
    .join("; ");
}

/** Validates something that the user wrote; `what` names it in the error. */
export function parseInput<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  // Most of these run once, and compiling a parser takes longer than that.
  const parsed = schema.safeParse(value, { jitless: true });
  if (!parsed.success) throw new InputError(`${what}: ${describeIssues(parsed.error)}`);
  return parsed.data;
}
