import type { Blame, Severity } from "../../domain/views/blame.ts";
import type { Cost } from "../../domain/views/cost.ts";
import type { ViewLink } from "../../domain/views/link.ts";

interface Statement {
  severity: Severity;
  blame: Blame;
  /** One sentence, with the figures. */
  message: string;
  /** What it is about, such as the messages that were cut. */
  evidence?: string[];
  fix: string;
  place: ViewLink;
  /** Keeps apart hits of one rule that are not repeats of each other. */
  subject?: string;
}

/** One time that a rule fired. */
export interface Hit extends Statement {
  /** Among repeats, the heaviest speaks for all. Without weights, the first does. */
  weight?: number;
  /** Those of repeats add up. Without one, it cost the turn that it is in. */
  cost?: Cost;
}

export interface Finding extends Statement {
  rule: string;
  turn?: number;
  cost: Cost;
  /** The engine that was chosen when it happened. Absent in another program's file. */
  engine?: string;
  /** How many hits were folded into it, and the entries that they are in. */
  count: number;
  rootIds: number[];
  /** The rule of the finding that explains this one, and that it is listed under. */
  causedBy?: string;
}
