import { chooseSession, extractSession, sessionsIn } from "../openclaw/store.ts";
import type { FileFormat } from "./format.ts";

export const openclawStore: FileFormat = {
  id: "openclaw-store",
  name: "OpenClaw store",
  holds: "session",
  async read(file, wanted) {
    return (await file.databaseWith("transcript_events"))?.read(async (db) => {
      const sessions = sessionsIn(db);
      const session = chooseSession(sessions, wanted);
      return { ...(await extractSession(db, session.id, file.snapshots)), store: { session, sessions } };
    });
  },
};
