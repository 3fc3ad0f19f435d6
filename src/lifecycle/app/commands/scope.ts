import { parseTime } from "../../support/dates.ts";
import { InputError } from "../../support/errors.ts";

export interface PeriodOptions {
  since?: string;
  until?: string;
}

function timeOf(flag: keyof PeriodOptions, text: string | undefined): number | undefined {
  const time = text === undefined ? undefined : parseTime(text, flag === "since" ? "start" : "end");
  if (text === undefined || time !== undefined) return time;
  throw new InputError(
    `--${flag} "${text}" is neither an age such as 30m, 12h, 7d or 2w, nor a date such as 2026-03-01`,
  );
}

export function periodOf(options: PeriodOptions): { since?: number; until?: number } {
  const [since, until] = [timeOf("since", options.since), timeOf("until", options.until)];
  if ((since ?? -Infinity) >= (until ?? Infinity)) throw new InputError("--since must be before --until");
  return { since, until };
}

/** A misspelt name must not pass for an agent with nothing to report. */
export function requireAgents(wanted: string[], sessions: { agent?: string }[]): void {
  const known = new Set(sessions.flatMap(({ agent }) => agent ?? []));
  const unknown = wanted.find((agent) => !known.has(agent));
  if (unknown === undefined) return;
  throw new InputError(`No session is of the agent "${unknown}". The agents: ${[...known].join(", ") || "none"}.`);
}
