import { z } from "zod";

/** A fault in what the user gave us. The message names the cause; no stack is shown. */
export class InputError extends Error {
  override name = "InputError";
}

export interface SourceExcerpt {
  file: string;
  line: number;
  /** The lines around `line`, starting at `firstLine`. */
  lines: string[];
  firstLine: number;
}

/** An error as plain data, so that it can cross a process boundary and be recorded. */
export interface ErrorData {
  name: string;
  message: string;
  stack?: string;
  source?: SourceExcerpt;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toErrorData(error: unknown): ErrorData {
  if (!(error instanceof Error)) return { name: "Error", message: String(error) };
  const { name, message, stack, source } = error as Error & Pick<ErrorData, "source">;
  return { name, message, stack, source };
}

export function fromErrorData(data: ErrorData): Error {
  const error = data.name === "InputError" ? new InputError(data.message) : new Error(data.message);
  return Object.assign(error, { name: data.name, stack: data.stack, source: data.source });
}

const SHOWN_ISSUES = 5;

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, SHOWN_ISSUES)
    .map(({ path, message }) => (path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message))
    .join("; ");
}

/** Validates something that the user wrote; `what` names it in the error. */
export function parseInput<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new InputError(`${what}: ${describeIssues(parsed.error)}`);
  return parsed.data;
}
