import { RULES } from "../../analysis/rules/index.ts";
import { withoutCopies } from "./copies.ts";
import type { StartReader } from "./readers.ts";
import type { ScannedSession, ScanResult } from "./scanned.ts";
import { Survey, type Reading, type ScanRequest } from "./survey.ts";

const EXAMINING: Reading<ScannedSession> = {
  cache: { name: "scan.cache", basis: RULES.map(({ id, version }) => [id, version]) },
  read: (reader, job) => reader.examine(job),
  toKeep: (scanned) => ({ ...scanned, matches: undefined }),
};

/** Runs the rules on every session in some folders. */
export class Scan extends Survey<ScannedSession> {
  constructor(request: ScanRequest, around: { home: string; signal: AbortSignal }, start?: StartReader) {
    super(EXAMINING, request, around, start);
  }

  override async run(): Promise<ScanResult> {
    const result = await super.run();
    return { ...result, sessions: withoutCopies(result.sessions) };
  }
}
