import { basename } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import { withoutCommands } from "../../domain/turn/command-messages.ts";
import type { Exportable } from "../../recording/masked-copy.ts";
import { aboutIn, INDEXED_VERSION, versionOfRecording } from "../../recording/schema.ts";
import { StoredRecording } from "../../recording/stored.ts";
import { messagesByTurn } from "../../recording/turn-messages.ts";
import { sum } from "../../support/basics.ts";
import type { Detected } from "../detect.ts";
import type { FileRequest } from "../index/status.ts";
import type { OpenFile } from "../opened.ts";
import { FileSource } from "../source/file-source.ts";
import { entryOfMessage } from "../transcript/entries.ts";
import { openIndexed } from "./read-index.ts";
import { exportableIndex } from "./write-index.ts";

export const exportableOf = ({ source, status }: OpenFile): Exportable =>
  source instanceof FileSource ? exportableIndex(source, status) : (source as StoredRecording).exportable;

/** What it reads is a private copy, which it writes to. */
export function openRecording(request: FileRequest, { format, readable }: Detected): OpenFile {
  using opening = new DisposableStack();
  const db = opening.use(new DatabaseSync(readable));
  const { title, pins } = aboutIn(db);
  const known = {
    ...request,
    format: format.id,
    formatName: format.name,
    title: title || basename(request.path),
    pins,
  };
  if (versionOfRecording(db) !== INDEXED_VERSION) return openSpans(readable, known);
  const file = openIndexed(db, known);
  opening.move();
  return file;
}

function openSpans(readable: string, known: Parameters<typeof openIndexed>[1]): OpenFile {
  const recording = new StoredRecording(readable, { foreign: true });
  recording.resume();
  const turns = messagesByTurn(recording);
  const messagesBefore = (before = Infinity): AgentMessage[] => {
    const next = turns.find(({ id }) => id === before)?.history;
    const last = turns.findLast((turn) => turn.id < before && turn.history);
    return next ?? [...(last?.history ?? []), ...(last?.said ?? [])];
  };
  return {
    source: recording,
    status: {
      ...known,
      messageCount: withoutCommands(turns[0]?.history ?? []).length + sum(turns, ({ said }) => said.length),
      contextMessageCount: withoutCommands(messagesBefore()).filter(({ excludeFromContext }) => !excludeFromContext)
        .length,
      warnings: [],
      estimated: false,
    },
    canReadOn: false,
    readOn: () => Promise.resolve(),
    history: (before) => ({ entries: messagesBefore(before).map(entryOfMessage), warnings: [] }),
    [Symbol.dispose]: () => recording.close(),
  };
}
