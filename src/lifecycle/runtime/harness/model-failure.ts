import { formatDuration, plural } from "../../support/basics.ts";

/** Why one attempt to call the model failed. */
export interface ModelFailure {
  /** The server's words or, where it said none, what went wrong on the way. */
  said: string;
  status?: number;
  /** How long the server asked to be left alone. */
  waitMs?: number;
}

export function reasonOf({ said, status, waitMs }: ModelFailure): string {
  const wait = waitMs ? `, with a wait of ${formatDuration(waitMs)}` : "";
  return status ? `HTTP ${status}${wait}: ${said}` : said;
}

/** A server that refused at once has not been silent, though the time ran out while that was being tried again. */
export function silenceFor(seconds: number, last?: ModelFailure): ModelFailure {
  if (last?.status) return { ...last, said: `${last.said}. No attempt succeeded within ${seconds} s` };
  return {
    said: `The model sent nothing for ${seconds} s${last ? `. The last attempt ended in: ${reasonOf(last)}` : ""}`,
  };
}

/** What a turn that the model failed ends with. */
export function describeFailure(
  failure: ModelFailure,
  { address, retries }: { address: string; retries: number },
): string {
  const attempts = retries > 0 ? `, ${plural(retries + 1, "attempt")}` : "";
  return `${reasonOf(failure)} (${address}${attempts})`;
}
