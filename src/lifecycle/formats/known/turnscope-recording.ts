import type { FileFormat } from "./format.ts";

export const turnscopeRecording: FileFormat = {
  id: "turnscope-recording",
  name: "Turnscope recording",
  holds: "recording",
  async read(file) {
    const copy = await file.databaseWith("spans", "content");
    return copy ? { readable: copy } : undefined;
  },
};
