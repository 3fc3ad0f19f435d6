export const DECISIONS = ["allow-once", "allow-always", "deny"] as const;
export type Decision = (typeof DECISIONS)[number];

/** Something that may go ahead only if the operator allows it. */
export interface Approval {
  title: string;
  /** Exactly what would run, change or be sent. */
  detail: string;
  reason?: string;
  cwd?: string;
  /** With `cwd`, what `allow-always` holds for. Without it, the answer is never remembered. */
  subject?: { tool: string; input: unknown };
  timeoutMs?: number;
}

export interface Verdict {
  /** Whatever is not an allow refuses. */
  decision: Decision | "timeout" | "cancelled";
  by: "operator" | "scenario" | "an earlier allow-always" | "nobody";
}

export const allows = ({ decision }: Verdict): boolean => decision === "allow-once" || decision === "allow-always";

export interface Question {
  id: string;
  question: string;
  options: { label: string; description: string }[];
  isSecret: boolean;
}

/** What waits for the operator. */
export type PendingRequest = { id: number } & ({ approval: Approval } | { questions: Question[] });
