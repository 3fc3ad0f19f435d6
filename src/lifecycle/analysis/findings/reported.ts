import type { Finding } from "./finding.ts";

/** A finding as `--json` prints it. Programs depend on it: add fields, never change or remove them. */
export type ReportedFinding = Omit<Finding, "place" | "rootIds">;

export const reported = ({ place: _place, rootIds: _rootIds, ...finding }: Finding): ReportedFinding => finding;
