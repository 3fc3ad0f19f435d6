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
  /** What a caller tells failures apart by. */
  code?: string;
  source?: SourceExcerpt;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toErrorData(error: unknown): ErrorData {
  if (!(error instanceof Error)) return { name: "Error", message: String(error) };
  const { name, message, stack, source, code } = error as Error & Pick<ErrorData, "source"> & { code?: unknown };
  return { name, message, stack, source, ...(typeof code === "string" && { code }) };
}

export function fromErrorData(data: ErrorData): Error {
  const error = data.name === "InputError" ? new InputError(data.message) : new Error(data.message);
  return Object.assign(
    error,
    { name: data.name, stack: data.stack, source: data.source },
    data.code && { code: data.code },
  );
}
