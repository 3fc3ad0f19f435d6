import type { RecentFile } from "../../lifecycle/app/state.ts";
import { choosePath } from "../api.ts";
import { act, showDialog, update } from "../store.ts";
import type { Command } from "./commands.ts";

// What the sidebar and the File menu both offer.

function startSession(from: "nothing" | "demo"): void {
  update({ view: "session" });
  act("newSession", { from });
}

export const NEW_SESSION: Command = { label: "New session", keys: ["Ctrl+N"], run: () => startSession("nothing") };
export const RUN_DEMO: Command = { label: "Run the demo", run: () => startSession("demo") };
export const NEW_ENGINE: Command = { label: "New engine…", run: () => showDialog({ kind: "new-engine" }) };
export const OPEN_FILE: Command = {
  label: "Open a file",
  keys: ["Ctrl+O"],
  run: () =>
    void choosePath({ title: "Open a session, store, export, rollout or recording", of: "file" }).then(
      (path) => path && act("openFile", { path }),
    ),
};

export const reopening = ({ title, ...request }: RecentFile): Command => ({
  label: title,
  run() {
    update({ view: "session" });
    act("openFile", request);
  },
});
