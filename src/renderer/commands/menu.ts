import type { RecentFile } from "../../lifecycle/app/state.ts";
import type { MenuItem } from "../../preload/calls/device.ts";
import { call } from "../api.ts";
import { nameOf } from "../files/paths.ts";
import { useStore } from "../store.ts";
import type { Command } from "./commands.ts";
import { NEW_ENGINE, NEW_SESSION, OPEN_FILE, reopening, RUN_DEMO } from "./file-commands.ts";

const inMenu = new Map<string, Command>();

function itemOf(label: string, command: Command, path?: string): MenuItem {
  const id = path ?? label;
  inMenu.set(id, command);
  return { id, label, keys: command.keys?.[0], toolTip: path };
}

function setMenu(recentFiles: RecentFile[]): void {
  inMenu.clear();
  void call("setMenu", {
    sections: [
      [itemOf("New Session", NEW_SESSION), itemOf("New Engine…", NEW_ENGINE), itemOf("Run the Demo", RUN_DEMO)],
      [itemOf("Open…", OPEN_FILE)],
    ],
    recent: recentFiles.map((file) => itemOf(nameOf(file.path), reopening(file), file.path)),
  });
}

/** Fills the application's File menu, and runs what is chosen from it. */
export function keepMenu(): void {
  window.turnscope.onMenu((id) => inMenu.get(id)?.run());
  useStore.subscribe(({ app }, previous) => {
    if (app && app.recentFiles !== previous.app?.recentFiles) setMenu(app.recentFiles);
  });
}
