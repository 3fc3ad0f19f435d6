import { backup } from "node:sqlite";
import type { FileFormat } from "./format.ts";

const PAGES_AT_ONCE = 10_000;

export const turnscopeRecording: FileFormat = {
  id: "turnscope-recording",
  name: "Turnscope recording",
  holds: "recording",
  async read(file) {
    return (await file.databaseWith("spans", "content"))?.read(async (db) => {
      // Opening a recording writes to it.
      const copy = file.snapshots.newPath();
      await backup(db, copy, { rate: PAGES_AT_ONCE });
      return { readable: copy };
    });
  },
};
