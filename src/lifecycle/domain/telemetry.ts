// OpenTelemetry's spans as plain data, so that a worker can make them and any thread can send them.

export type Attributes = Record<string, string | number | boolean | undefined>;

export interface TelemetrySpan {
  /** The same whenever this step is exported, so that a second export lands on the first. */
  key: string;
  name: string;
  /** A call that leaves the machine, or might. */
  isClient?: boolean;
  startedAt: number;
  endedAt: number;
  attributes: Attributes;
  /** Present if it failed. */
  failure?: { message?: string };
  events: { name: string; attributes: Attributes }[];
  children: TelemetrySpan[];
}

/** A collector kept some spans and will never take the others, so sending them again would only double the first. */
export class PartlyRefused extends Error {}
