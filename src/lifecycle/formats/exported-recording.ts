import { basename } from "node:path";
import type { AgentMessage } from "../domain/engine/messages.ts";
import { withoutCommands } from "../domain/turn/command-messages.ts";
import { StoredRecording } from "../recording/stored.ts";
import { messagesByTurn } from "../recording/turn-messages.ts";
import { sum } from "../support/basics.ts";
import type { Detected } from "./detect.ts";
import type { FileRequest } from "./index/status.ts";
import type { OpenFile } from "./opened.ts";
import { entryOfMessage } from "./transcript/entries.ts";

/** What it reads is a private copy, which it writes to. */
export function openRecording(request: FileRequest, { format, readable }: Detected): OpenFile {
  const recording = new StoredRecording(readable, { foreign: true });
  recording.resume();
  const turns = messagesByTurn(recording);
  const messagesBefore = (before = Infinity): AgentMessage[] => {
    const next = turns.find(({ id }) => id === before)?.history;
    const last = turns.findLast((turn) => turn.id < before && turn.history);
    return next ?? [...(last?.history ?? []), ...(last?.said ?? [])];
  };
  const { title, pins } = recording.about;
  return {
    source: recording,
    status: {
      ...request,
      format: format.id,
      formatName: format.name,
      title: title || basename(request.path),
      messageCount: withoutCommands(turns[0]?.history ?? []).length + sum(turns, ({ said }) => said.length),
      contextMessageCount: withoutCommands(messagesBefore()).filter(({ excludeFromContext }) => !excludeFromContext)
        .length,
      warnings: [],
      estimated: false,
      pins,
    },
    canReadOn: false,
    readOn: () => Promise.resolve(),
    history: (before) => ({ entries: messagesBefore(before).map(entryOfMessage), warnings: [] }),
    [Symbol.dispose]: () => recording.close(),
  };
}
