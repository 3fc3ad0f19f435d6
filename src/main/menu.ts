import { basename } from "node:path";
import { Menu, type MenuItemConstructorOptions } from "electron";
import type { DeskState } from "../preload/calls/sessions.ts";
import type { Desk } from "./desk.ts";
import { chooseFile } from "./dialogs.ts";

const isMac = process.platform === "darwin";

/** It is there from the start, since a menu bar that came later would move the page. Its items wait for the desk. */
export function showMenu(opening: Promise<Desk>, recentFiles: DeskState["recentFiles"] = []): void {
  const doing = (work: (desk: Desk) => Promise<unknown>) => (): void =>
    void opening.then((desk) => desk.reporting(() => work(desk)));
  const open = async (desk: Desk): Promise<void> => {
    const path = await chooseFile();
    if (path !== undefined) await desk.openFile({ path });
  };
  const recent = recentFiles.map(({ title: _title, ...request }) => ({
    // One ampersand would mark a shortcut.
    label: basename(request.path).replaceAll("&", "&&"),
    toolTip: request.path,
    click: doing((desk) => desk.openFile(request)),
  }));
  const file: MenuItemConstructorOptions[] = [
    { label: "New Session", accelerator: "CmdOrCtrl+N", click: doing((desk) => desk.startSession()) },
    { label: "Run the Demo", click: doing((desk) => desk.runDemo()) },
    { type: "separator" },
    { label: "Open…", accelerator: "CmdOrCtrl+O", click: doing(open) },
    { label: "Open Recent", enabled: recent.length > 0, submenu: recent },
    { type: "separator" },
    { role: isMac ? "close" : "quit" },
  ];
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: "appMenu" } as const] : []),
      { label: "&File", submenu: file },
      { role: "editMenu" },
      { role: "viewMenu" },
      { role: "windowMenu" },
    ]),
  );
}
