import { z } from "zod";
import { formatCount } from "./basics.ts";
import { InputError } from "./errors.ts";

const SHOWN_ISSUES = 5;

/** Says what a value has to be, in place of zod's "Too small". A schema's own message comes first. */
function inPlainWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type" && issue.input === undefined) return "is missing";
  if (issue.code === "invalid_type" && issue.expected === "int") return "must be a whole number";
  if (issue.code !== "too_small" && issue.code !== "too_big") return undefined;
  const isLower = issue.code === "too_small";
  const bound = Number(isLower ? issue.minimum : issue.maximum);
  const unit = issue.origin === "string" ? "characters" : issue.origin === "array" ? "items" : undefined;
  if (unit && isLower && bound === 1) return "must not be empty";
  const [closed, open] = isLower ? ["at least", "more than"] : ["at most", "less than"];
  const limit = `${issue.inclusive === false ? open : closed} ${formatCount(bound)}`;
  return unit ? `must have ${limit} ${unit}` : `must be ${limit}`;
}

/** `nameOf` gives a field the name by which the user knows it. */
export function describeIssues(error: z.ZodError, nameOf: (path: PropertyKey[]) => string = z.core.toDotPath): string {
  return error.issues
    .slice(0, SHOWN_ISSUES)
    .map(({ path, message }) => (path.length > 0 ? `${nameOf(path)}: ${message}` : message))
    .join("; ");
}

/** Validates something that the user wrote; `what` names it in the error. */
export function parseInput<T>(
  schema: z.ZodType<T>,
  value: unknown,
  what: string,
  nameOf?: (path: PropertyKey[]) => string,
): T {
  // Most of these run once, and compiling a parser takes longer than that.
  const parsed = schema.safeParse(value, { jitless: true, error: inPlainWords });
  if (!parsed.success) throw new InputError(`${what}: ${describeIssues(parsed.error, nameOf)}`);
  return parsed.data;
}

/** For a part of someone else's file, which is passed over when it is missing or of another shape. */
export const lenientObject = <Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodCatch<z.ZodOptional<z.ZodObject<Shape>>> => z.object(shape).optional().catch(undefined);
