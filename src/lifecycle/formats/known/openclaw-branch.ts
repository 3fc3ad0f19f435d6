import { asLines, isSessionDocument } from "./documents.ts";
import type { FileFormat } from "./format.ts";

export const openclawBranch: FileFormat = {
  id: "openclaw-branch",
  name: "OpenClaw trajectory branch",
  holds: "session",
  async read(file) {
    const document = await file.document();
    return document && isSessionDocument(document) ? asLines(document, file.snapshots) : undefined;
  },
};
