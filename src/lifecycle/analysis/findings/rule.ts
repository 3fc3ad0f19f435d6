import type { Need } from "../../domain/source.ts";
import type { Entry } from "../conversation/conversation.ts";
import type { Cut } from "./cuts.ts";
import type { SessionEvidence, TurnEvidence } from "./evidence.ts";
import type { Hit } from "./finding.ts";

type Hits = Hit[] | Hit | undefined;

/**
 * A `turn` or `entry` rule's answer is kept on disk, so it must not depend on anything later. A `compaction` or
 * `session` rule is asked again whenever the conversation changes.
 */
type Check =
  | { scope: "turn"; check(evidence: TurnEvidence): Hits }
  | { scope: "entry"; check(entry: Entry): Hits }
  | { scope: "compaction"; check(cut: Cut): Hits }
  | { scope: "session"; check(evidence: SessionEvidence): Hits };

/** One way to find a fault. A fault that shows in several ways has a rule for each, under one id. */
export type Rule = Check & {
  /** Configs and `--json` readers depend on it. */
  id: string;
  /** Raise it when the answer for a conversation may change, which includes a change to a helper. */
  version: number;
  /** It is skipped for a conversation that lacks one of these. */
  needs: Need[];
};

export interface RuleReport {
  id: string;
  status: "ran" | "skipped" | "failed";
  /** What it, or one of its ways, needed and the conversation lacks. */
  missing?: Need[];
  error?: string;
}
