import { rmSync } from "node:fs";
import { onTestFinished } from "vitest";
import { conversationOf } from "../../src/lifecycle/analysis/conversation/conversation.ts";
import { queries, type QueryName } from "../../src/lifecycle/analysis/queries.ts";
import type { GatewaySetup, Surroundings } from "../../src/lifecycle/domain/gateway.ts";
import { RolloutImporter } from "../../src/lifecycle/formats/codex/importer.ts";
import { LineFile } from "../../src/lifecycle/formats/index/line-file.ts";
import { SessionImporter } from "../../src/lifecycle/formats/openclaw/importer.ts";
import { FileSource } from "../../src/lifecycle/formats/source/file-source.ts";
import { pair } from "../../src/lifecycle/formats/source/pairing.ts";
import { newFolder } from "./folders.ts";
import { write } from "./histories.ts";
import { rolloutOf, sessionOf, type Story } from "./story.ts";

// A story, written as a file and opened as the rules' cases want it.

function indexed(records: object[], open: (lines: LineFile) => SessionImporter | RolloutImporter) {
  const folder = newFolder();
  const importer = open(new LineFile(write(folder, "story.jsonl", records)));
  onTestFinished(() => {
    importer[Symbol.dispose]();
    rmSync(folder, { recursive: true });
  });
  while (importer.scan());
  return importer.conversation();
}
const session = (story: Story) => indexed(sessionOf(story), (lines) => new SessionImporter(lines));
const rollout = (story: Story, missingParent?: string) =>
  indexed(rolloutOf(story), (lines) => new RolloutImporter([lines], missingParent));

function viewed(file: ReturnType<typeof indexed>, bytes = 0, around?: Surroundings) {
  const conversation = conversationOf(new FileSource({ ...file, around }, bytes));
  return { conversation, query: (name: QueryName, args?: object) => (queries[name] as any)(conversation, args) };
}

export const inSession = (...story: Story) => viewed(session(story));
export const inRollout = (...story: Story) => viewed(rollout(story));
export const inLargeRollout = (...story: Story) => viewed(rollout(story), Infinity);
export const inFork = (missingParent: string, ...story: Story) => viewed(rollout(story, missingParent));
export const inPair = (ours: Story, theirs: Story) => viewed(pair(session(ours), [rollout(theirs)]).conversation);

/** With what a state folder says of it. */
export function onGateway({ gateway, ...around }: Omit<Surroundings, "gateway"> & { gateway?: Partial<GatewaySetup> }) {
  const all = { ...around, gateway: { prices: { providers: {} }, windows: [], limitsHistory: false, ...gateway } };
  return {
    session: (...story: Story) => viewed(session(story), 0, all),
    rollout: (...story: Story) => viewed(rollout(story), 0, all),
  };
}

/** One session, with each story on a thread of its own. */
export function onThreads(stories: Story[]) {
  const rollouts = stories.map((story, at) =>
    indexed(rolloutOf(story, `thread-${at}`, at * 20), (lines) => new RolloutImporter([lines])),
  );
  return viewed(pair(session(stories), rollouts).conversation);
}
