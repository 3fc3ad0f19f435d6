import { Menu, type MenuItemConstructorOptions } from "electron";
import type { MenuItem } from "../preload/calls/device.ts";
import type { Request } from "../preload/contract.ts";

const isMac = process.platform === "darwin";

/** Its items are the page's commands. It is shown before those are known, since a later menu bar would move the page. */
export function showMenu(menu?: Request<"setMenu"> & { choose(id: string): void }): void {
  const { sections = [], recent = [] } = menu ?? {};
  const optionsOf = ({ id, label, keys, toolTip }: MenuItem): MenuItemConstructorOptions => ({
    // One ampersand would mark a shortcut.
    label: label.replaceAll("&", "&&"),
    accelerator: keys?.replace("Ctrl", "CmdOrCtrl"),
    toolTip,
    click: () => menu?.choose(id),
  });
  const separator = { type: "separator" } as const;
  const file: MenuItemConstructorOptions[] = [
    ...sections.flatMap((items) => [separator, ...items.map(optionsOf)]).slice(1),
    { label: "Open Recent", enabled: recent.length > 0, submenu: recent.map(optionsOf) },
    separator,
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
