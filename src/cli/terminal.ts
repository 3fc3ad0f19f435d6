import { createInterface } from "node:readline";
import { clipped } from "../lifecycle/support/basics.ts";
import { mask, masked } from "../lifecycle/support/secrets.ts";
import { visible } from "../lifecycle/support/visible.ts";

export const EXIT = { ok: 0, failed: 1, badInput: 2 } as const;
const LINE_CHARS = 160;

export interface OutputFlags {
  json?: boolean;
}

// What is printed ends up in the logs of a CI run, so all of it is masked.

export const printable = (text: string): string => visible(mask(text));

export function oneLine(text: string): string {
  const line = mask(text).trim().replace(/\s+/g, " ");
  return clipped(line, LINE_CHARS);
}

// A reader such as `head` may leave early, and the command still has to clean up. Any other failure loses the output.
process.stderr.on("error", () => undefined);
process.stdout.on("error", () => undefined);
process.stdout.once("error", ({ code, message }: NodeJS.ErrnoException) => {
  if (code === "EPIPE") return;
  progress(`turnscope: the output could not be written: ${message}`);
  process.once("exit", () => (process.exitCode ||= EXIT.failed));
});

export const print = (text: string): void => console.log(printable(text));
export const progress = (text: string): void => console.error(printable(text));
export const printJsonLine = (value: object): void => console.log(visible(JSON.stringify(masked(value))));
export const printJson = (value: object): void => console.log(visible(JSON.stringify(masked(value), undefined, 2)));

/** From now on, Ctrl+C or closing the terminal asks the work to stop, and leaves it time to report and to clean up. */
export function catchInterruption(): AbortSignal {
  const interruption = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interruption.abort());
  return interruption.signal;
}

/** The end of the input is a no, and so is an interruption. */
export async function isAgreed(question: string, signal?: AbortSignal): Promise<boolean> {
  if (signal?.aborted) return false;
  process.stderr.write(`${printable(question)} [y/N] `);
  using lines = createInterface({ input: process.stdin, signal });
  for await (const line of lines) return /^y(?:es)?$/i.test(line.trim());
  progress("");
  return false;
}
