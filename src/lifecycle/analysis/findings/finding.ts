import type { RuleId } from "../../domain/settings/rule-ids.ts";
import type { Place } from "../../domain/views/place.ts";

/** The worst first. */
export const SEVERITIES = ["error", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const BLAMES = {
  engine: "the engine's fault",
  projection: "the projection's fault",
  codex: "Codex's fault",
  model: "the model server's fault",
  input: "already in the input",
} as const;
export type Blame = keyof typeof BLAMES;

interface Statement {
  rule: RuleId;
  severity: Severity;
  blame: Blame;
  /** One sentence, with the figures. */
  message: string;
  /** What it is about, such as the messages that were cut. */
  evidence?: string[];
  fix: string;
  place: Place;
}

/** One time that a rule fired. */
export interface Hit extends Statement {
  /** Keeps apart hits of one rule that are not repeats of each other. */
  subject?: string;
  /** Among repeats, the heaviest speaks for all. Without weights, the first does. */
  weight?: number;
}

export interface Finding extends Statement {
  turn?: number;
  /** How many hits were folded into it, and the entries that they are in. */
  count: number;
  rootIds: number[];
}

/** A finding as `--json` prints it. Programs depend on it: add fields, never change or remove them. */
export type ReportedFinding = Omit<Finding, "place" | "rootIds">;

export const reported = ({ place: _place, rootIds: _rootIds, ...finding }: Finding): ReportedFinding => finding;

export const bySeverity = (a: { severity: Severity }, b: { severity: Severity }): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
