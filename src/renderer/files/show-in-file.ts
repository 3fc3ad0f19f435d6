import type { ViewLink } from "../../lifecycle/domain/views/link.ts";
import type { FileRequest } from "../../lifecycle/formats/index/status.ts";
import { call } from "../api.ts";
import { reporting, update } from "../store.ts";

/** Opens a file, and goes to a place in it. */
export function showInFile(file: FileRequest, place?: ViewLink): void {
  void reporting(async () => {
    const sessionId = await call("openFile", file);
    if (sessionId) update({ view: "session", arriving: place && { sessionId, place } });
  });
}
