import { existsSync } from "node:fs";
import { z } from "zod";
import { SEVERITIES } from "../../domain/views/blame.ts";
import { InputError } from "../../support/errors.ts";
import { readVersioned } from "../../support/json-files.ts";

const BASELINE_VERSION = 1;

/** Without a case, it is a reason why OpenClaw would not run the plugin. */
const knownShape = z.object({ case: z.string().optional(), rule: z.string(), severity: z.enum(SEVERITIES) });
export type KnownFailure = z.infer<typeof knownShape>;

/** The failures that an author knows of. Each entry excuses one, so a second of the same kind still fails. */
export class Baseline {
  /** Those that have not come up yet. */
  readonly unmet: KnownFailure[];

  constructor(known: KnownFailure[] = []) {
    this.unmet = [...known];
  }

  excuses(failure: KnownFailure): boolean {
    const index = this.unmet.findIndex(
      (known) => known.case === failure.case && known.rule === failure.rule && known.severity === failure.severity,
    );
    if (index >= 0) this.unmet.splice(index, 1);
    return index >= 0;
  }
}

export function readBaseline(file: string): KnownFailure[] {
  if (!existsSync(file)) throw new InputError(`${file}: no such baseline. --update-baseline writes one.`);
  return readVersioned(file, BASELINE_VERSION, z.object({ known: z.array(knownShape) })).known;
}

export const baselineText = (known: KnownFailure[]): string =>
  `${JSON.stringify({ version: BASELINE_VERSION, known }, undefined, 2)}\n`;
