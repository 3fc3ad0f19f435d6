import type { Rule } from "../../findings/rule.ts";
import { answeredAgain } from "./answered.ts";
import { askedFor } from "./asked.ts";
import { fetchedAgain } from "./fetched.ts";
import { saidAgain } from "./said.ts";
// Something was lost, and then missed.

const common = { id: "needed-again", version: 1, needs: [] };
export const neededAgain: Rule[] = [
  { ...common, scope: "compaction", check: fetchedAgain },
  { ...common, scope: "compaction", check: answeredAgain },
  { ...common, scope: "turn", check: askedFor },
  { ...common, scope: "turn", check: saidAgain },
];
