import type { NativeCompaction, RecordedAnswers } from "../../domain/turn/outcome.ts";
import { compactTranscript } from "../harness/builtin/compaction.ts";
import type { Harness } from "../harness/harness.ts";
import type { Mirror } from "../store/mirror.ts";

const REPLAYED = "replayed from the recording";

/** Projects as `live` does but answers from a recording, so nothing is sent and no tool runs again. */
export function replayedHarness(live: Harness, mirror: Mirror, { outcome, summary }: RecordedAnswers): Harness {
  return {
    id: live.id,
    capabilities: live.capabilities,
    instructions: live.instructions,
    project: (request) => live.project(request),
    openThread: async () => ({ action: "none", reason: REPLAYED }),
    async runTurn(_turn, io) {
      io.onSteered(outcome?.messages.filter(({ role }) => role === "user") ?? []);
      return { status: "interrupted", messages: [], ...outcome, replayed: true };
    },
    compact: async ({ tail }): Promise<NativeCompaction> =>
      summary === undefined
        ? { ok: true, compacted: false, reason: REPLAYED }
        : compactTranscript(mirror, tail, async () => summary),
    complete: (request, setup) => live.complete(request, setup),
    close: async () => undefined,
  };
}
