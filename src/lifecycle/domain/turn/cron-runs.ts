import { plural } from "../../support/basics.ts";

/** In a table, a row that also stands for this many quiet runs of its job. */
export type Grouped<Row> = Row & { otherRuns?: number };

const CRON_JOB = /^agent:[^:]+:cron:[^:]+/;

/** Each run of a cron job is a session. The first of a job's rows stands for those that have nothing to show. */
export function withRunsGrouped<Row extends { key?: string }>(
  rows: Row[],
  hasNews: (row: Row) => boolean,
): Grouped<Row>[] {
  const firsts = new Map<string, Grouped<Row>>();
  return rows.flatMap((row): Grouped<Row>[] => {
    const [job] = CRON_JOB.exec(row.key ?? "") ?? [];
    const first = job && firsts.get(job);
    if (!job || (first && hasNews(row))) return [row];
    if (first) {
      first.otherRuns = (first.otherRuns ?? 0) + 1;
      return [];
    }
    const own = { ...row };
    firsts.set(job, own);
    return [own];
  });
}

export const describeRuns = ({ otherRuns = 0 }: Grouped<object>): string =>
  otherRuns > 0 ? `and ${plural(otherRuns, "other run")}` : "";
