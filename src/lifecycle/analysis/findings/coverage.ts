import { NEEDS } from "../../domain/source.ts";
import { plural } from "../../support/basics.ts";
import type { RuleReport } from "./rule.ts";

/** What silence means: which rules looked, and why the others could not. */
export interface Coverage {
  summary: string;
  failures: string[];
  gaps: string[];
}

/** `Intl` is slow to start, so it waits until there is a list. */
const joined = (names: string[]): string => (names.length > 1 ? new Intl.ListFormat("en").format(names) : names.join());

export const describeRuleFailure = ({ id, error }: Pick<RuleReport, "id" | "error">): string =>
  `The rule ${id} failed, so it may have missed something: ${error}`;

export function coverageOf(rules: RuleReport[]): Coverage {
  const { ran = [], skipped = [], failed = [] } = Object.groupBy(rules, ({ status }) => status);
  const others = [
    skipped.length > 0 && `${skipped.length} skipped`,
    failed.length > 0 && `${failed.length} failed`,
  ].filter(Boolean);
  const gaps = (verb: string, reports: RuleReport[]): string[] =>
    [...Map.groupBy(reports, ({ missing = [] }) => joined(missing.map((need) => NEEDS[need])))]
      .filter(([lack]) => lack)
      .map(([lack, alike]) => `${verb} without ${lack}: ${alike.map(({ id }) => id).join(", ")}.`);
  return {
    summary: [`${plural(ran.length, "rule")} ran`, ...others].join(", "),
    failures: failed.map(describeRuleFailure),
    gaps: [...gaps("Skipped", skipped), ...gaps("Ran in part", ran)],
  };
}
