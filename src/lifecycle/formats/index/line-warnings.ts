import { plural } from "../../support/basics.ts";

const LISTED = 100;

/** What was wrong with a file's lines. */
export class LineWarnings {
  readonly #nameLine: (line: number) => string;
  readonly #skipped: string[] = [];
  /** Each is said of the first line that it is true of. */
  readonly #remarks = new Map<string, { line: number; others: number }>();
  #skippedCount = 0;

  constructor(nameLine = (line: number): string => `Line ${line}`) {
    this.#nameLine = nameLine;
  }

  skip(line: number, fault: string): void {
    if ((this.#skippedCount += 1) <= LISTED) this.#skipped.push(this.#skipping(line, fault));
  }

  /** `remark` goes on from the line's name. */
  remark(line: number, remark: string): void {
    const known = this.#remarks.get(remark);
    if (known) known.others += 1;
    else this.#remarks.set(remark, { line, others: 0 });
  }

  list(tornLine?: number): string[] {
    const unlisted = this.#skippedCount - this.#skipped.length;
    return [
      ...this.#skipped,
      ...(unlisted > 0 ? [`${plural(unlisted, "more line")} could not be read either.`] : []),
      ...(tornLine === undefined ? [] : [this.#skipping(tornLine, "it is the last, and is cut short")]),
      ...[...this.#remarks].map(
        ([remark, { line, others }]) =>
          `${this.#nameLine(line)} ${remark}.${others > 0 ? ` The same goes for ${plural(others, "more line")}.` : ""}`,
      ),
    ];
  }

  #skipping(line: number, fault: string): string {
    return `${this.#nameLine(line)} was skipped: ${fault}.`;
  }
}
