import type { ViewLink } from "../../lifecycle/domain/views/link.ts";
import type { FileRequest } from "../../lifecycle/formats/index/status.ts";
import { call, messageOf } from "../api.ts";
import { refresh } from "../query-client.ts";
import { update } from "../store.ts";

/** Opens a file, and goes to a place in it. A file gets a new id each time that it is opened. */
export function showInFile(file: FileRequest, place?: ViewLink): void {
  update({ error: undefined });
  void call("openFile", file)
    .then(
      (sessionId) => sessionId && update({ view: "session", arriving: place && { sessionId, place } }),
      (error: unknown) => update({ error: messageOf(error) }),
    )
    .finally(refresh);
}
