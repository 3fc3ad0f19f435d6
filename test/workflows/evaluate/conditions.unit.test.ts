import { expect, test } from "vitest";
import { conditionsOf } from "../../../src/lifecycle/workflows/evaluate/conditions.ts";
import { playbookOf } from "../../../src/lifecycle/workflows/evaluate/playbook.ts";
import { inRollout, inSession } from "../../support/story-files.ts";

test.for([
  ["codex", inRollout],
  ["openclaw", inSession],
] as const)("a session that ran on the %s runtime is modelled there", ([runtime, inFile]) => {
  const { conversation } = inFile({ say: "One.", usage: [9000] }, { say: "Two.", usage: [9100] });
  expect(conditionsOf(conversation, playbookOf(conversation))?.runtime).toBe(runtime);
});
