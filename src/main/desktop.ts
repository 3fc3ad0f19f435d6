import { clipboard, dialog, shell, type BrowserWindow } from "electron";
import type { FrontEnd } from "../handlers/front-end.ts";
import { MENU_CHANNEL } from "../preload/bridge.ts";
import type { DeviceHandlers } from "../preload/contract.ts";
import { showMenu } from "./menu.ts";

// What the desktop does with its own dialogs, menu, clipboard and browser.

export const DESKTOP: FrontEnd = {
  async save(defaultPath, write) {
    const { canceled, filePath } = await dialog.showSaveDialog({ defaultPath });
    return canceled ? undefined : write(filePath);
  },
  async openSignIn(url) {
    if (URL.parse(url)?.protocol !== "https:") throw new Error("Codex gave a sign-in address that is not https");
    await shell.openExternal(url);
  },
};

export const deviceHandlers = ({ webContents }: BrowserWindow): DeviceHandlers => ({
  setMenu: (menu) => showMenu({ ...menu, choose: (id) => webContents.send(MENU_CHANNEL, id) }),
  copyText: ({ text }) => clipboard.writeText(text),
  // It has no filter by extension, since files are told apart by content. OpenClaw's and Codex's folders are hidden.
  async choosePaths({ title, of, several, mayBeNew }) {
    const { filePaths } = await dialog.showOpenDialog({
      title,
      properties: [
        of === "file" ? "openFile" : "openDirectory",
        "showHiddenFiles",
        ...(several ? (["multiSelections"] as const) : []),
        ...(mayBeNew ? (["createDirectory"] as const) : []),
      ],
    });
    return filePaths;
  },
});
