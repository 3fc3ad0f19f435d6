/** The worst first. */
export const SEVERITIES = ["error", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const BLAMES = {
  engine: "the engine's fault",
  projection: "the projection's fault",
  codex: "Codex's fault",
  model: "the model server's fault",
  turnscope: "a gap in Turnscope",
  input: "already in the input",
} as const;
export type Blame = keyof typeof BLAMES;

export const bySeverity = (a: { severity: Severity }, b: { severity: Severity }): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);

export const worstOf = <T extends { severity: Severity }>(findings: T[]): T | undefined =>
  findings.toSorted(bySeverity)[0];
