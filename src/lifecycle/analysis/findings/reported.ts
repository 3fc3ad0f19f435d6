import { withoutUndefined } from "../../support/values.ts";
import type { Finding } from "./finding.ts";

/** A finding as `--json` prints it. */
export type ReportedFinding = Omit<Finding, "place" | "rootIds" | "subject">;

export const reported = ({
  place: _place,
  rootIds: _rootIds,
  subject: _subject,
  ...finding
}: Finding): ReportedFinding => withoutUndefined(finding);
