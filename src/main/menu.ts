import { basename } from "node:path";
import { Menu, type MenuItemConstructorOptions } from "electron";
import type { Desk } from "./desk.ts";
import { chooseFile } from "./dialogs.ts";

const isMac = process.platform === "darwin";

/** Returns what brings the menu up to date with the recent files. */
export function showMenu(desk: Desk): () => void {
  const doing = (work: () => Promise<unknown>) => (): void => void desk.reporting(work);
  const open = async (): Promise<void> => {
    const path = await chooseFile();
    if (path !== undefined) await desk.openFile({ path });
  };
  let shown: unknown;

  const update = (): void => {
    const { recentFiles } = desk.preferences.values;
    if (recentFiles === shown) return;
    shown = recentFiles;
    const recent = recentFiles.map(({ title: _title, ...request }) => ({
      // One ampersand would mark a shortcut.
      label: basename(request.path).replaceAll("&", "&&"),
      toolTip: request.path,
      click: doing(() => desk.openFile(request)),
    }));
    const file: MenuItemConstructorOptions[] = [
      { label: "New Session", accelerator: "CmdOrCtrl+N", click: doing(() => desk.startSession()) },
      { label: "Run the Demo", click: doing(() => desk.runDemo()) },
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
  };
  update();
  return update;
}
