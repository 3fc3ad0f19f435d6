import { rm } from "node:fs/promises";
import { DatabaseSync } from "node:sqlite";
import { chooseSession, extractSession, sessionsIn } from "../openclaw/store.ts";
import type { FileFormat } from "./format.ts";

export const openclawStore: FileFormat = {
  id: "openclaw-store",
  name: "OpenClaw store",
  holds: "session",
  async read(file, wanted) {
    const copy = await file.databaseWith("transcript_events");
    if (!copy) return undefined;
    try {
      using db = new DatabaseSync(copy);
      const sessions = sessionsIn(db);
      const session = chooseSession(sessions, wanted);
      return { ...(await extractSession(db, session.id, file.snapshots)), store: { session, sessions } };
    } finally {
      // The store also holds the user's sign-ins, so its copy is kept no longer than it is needed.
      await rm(copy);
    }
  },
};
