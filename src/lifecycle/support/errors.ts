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

/** SQLite speaks of a database, where the user knows only of files and disks. */
const SQLITE_WORDS: Record<string, string> = {
  "unable to open database file":
    "a file could not be opened or made. Check that its folder exists, and may be written",
  "attempt to write a readonly database": "a file may not be written. Check its permissions, and those of its folder",
  "database or disk is full": "the disk is full",
  "database disk image is malformed": "the file is damaged",
  "file is not a database": "the file is damaged, or is not a database",
  "database is locked": "another program is holding the file",
  "disk I/O error": "the disk could not be read or written",
};

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const isSqlite = "code" in error && error.code === "ERR_SQLITE_ERROR";
  return (isSqlite && SQLITE_WORDS[error.message]) || error.message;
}

const WRITE_FAULTS: Record<string, string> = {
  EACCES: "you may not write there",
  EPERM: "you may not write there",
  EROFS: "its disk is read-only",
  ENOSPC: "its disk is full",
  EEXIST: "a file is in its place",
  ENOTDIR: "a file is in its place",
};

/** Why something could not be written, to stand after its path. */
export const causeOf = (error: unknown): string =>
  WRITE_FAULTS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);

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
