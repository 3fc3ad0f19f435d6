import type { Compaction } from "../../analysis/compactions/compactions.ts";
import { conversationOf } from "../../analysis/conversation/conversation.ts";
import { reportOn } from "../../analysis/examination.ts";
import { reported } from "../../analysis/findings/reported.ts";
import type { RuleReport } from "../../analysis/findings/rule.ts";
import { lastTallyOf, type Tally } from "../../analysis/held/tally.ts";
import { ledgerOf } from "../../analysis/ledger/ledger.ts";
import { billOf, type SessionBill } from "../../analysis/ledger/session-bill.ts";
import { partRowsOf, purchasesOf, type PartRow } from "../../analysis/purchases/purchases.ts";
import { queries } from "../../analysis/queries.ts";
import type { HostId } from "../../domain/settings/choices.ts";
import type { FileStatus } from "../../formats/index/status.ts";
import type { Weight } from "../../formats/index/weight.ts";
import type { OpenFile } from "../../formats/opened.ts";
import { mask } from "../../support/secrets.ts";
import { readWhole, type FileOptions, type Surroundings } from "./read-whole.ts";
import type { RunReport } from "./run-report.ts";

export interface InspectOptions extends FileOptions {
  pin?: string[];
}

type Reported = RunReport["compactions"][number];

/** What `inspect --json` prints. */
export interface InspectReport extends Pick<
  FileStatus,
  "format" | "messageCount" | "contextMessageCount" | "warnings" | "session" | "sessions"
> {
  version: 1;
  /** Of a recording's last turn. */
  host?: HostId;
  held?: Tally;
  /** What it cost, and the parts that cost the most. */
  usage: SessionBill & { parts: PartRow[] };
  /** In a large file, tokens are estimated from sizes, and the audits have no `entries`. */
  tokens: "counted" | "estimated";
  compactions: (Omit<Reported, "trigger" | "policy" | "audits"> & {
    trigger: Reported["trigger"] | "unknown";
    turn: number;
    audits: (Reported["audits"][number] & Pick<Compaction["audits"][number], "counts" | "estimated" | "isProviders">)[];
  })[];
  findings: RunReport["findings"];
  rules: RuleReport[];
  /** Which items the bytes are in. Absent for a recording. */
  size?: Omit<Weight, "largest"> & { largest: Omit<Weight["largest"][number], "place">[] };
}

export function inspect(
  path: string,
  { pin = [], ...options }: InspectOptions,
  around: Surroundings,
): Promise<{ status: FileStatus; report: InspectReport }> {
  return readWhole(path, options, around, (file) => ({ status: file.status, report: inspection(file, pin) }));
}

function inspection({ status, source }: OpenFile, askedPins: string[]): InspectReport {
  const conversation = conversationOf(source);
  const { format, messageCount, contextMessageCount, warnings, session, sessions, estimated, pins = [] } = status;
  const compactions = queries
    .compactions(conversation)
    .map(({ rootId, trigger: implied, turn, ok, compacted, reason, details, audits, layers, inFile }) => {
      const { indexed } = conversation.entry(rootId)?.root ?? {};
      // A session's file does not always say why it was compacted.
      const isUntold = implied === "manual" && inFile && layers.every(({ layer }) => layer === "engine");
      const trigger = indexed?.trigger ?? (isUntold ? ("unknown" as const) : implied);
      const withEntries = audits.map(({ spanId, ...audit }) => ({
        ...audit,
        entries: estimated ? [] : queries.auditEntries(conversation, { spanId }),
      }));
      return { trigger, turn, ok, compacted, reason, details, audits: withEntries };
    });
  const { findings, rules } = reportOn(conversation, { pins: [...pins, ...askedPins] });
  const unfollowed = queries
    .pins(conversation, { pins: askedPins })
    .filter(({ turns }) => turns.some(({ isMasked }) => isMasked))
    .map(
      ({ text }) => `The pin ${mask(text)} cannot be followed, since credentials were masked before they were stored.`,
    );
  const { weight } = status;
  const tokens = estimated ? "estimated" : "counted";
  const [last, bill] = [conversation.turns.at(-1), billOf(conversation)];
  return {
    version: 1,
    format,
    host: last?.engine && last.root.input.setup.host,
    messageCount,
    contextMessageCount,
    held: lastTallyOf(conversation),
    usage: { ...bill, parts: partRowsOf(purchasesOf(ledgerOf(conversation), conversation), bill.totals) },
    tokens,
    compactions,
    findings: findings.map(reported),
    rules,
    size: weight && { ...weight, largest: weight.largest.map(({ place: _place, ...item }) => item) },
    warnings: [...warnings, ...unfollowed],
    session,
    sessions,
  };
}
