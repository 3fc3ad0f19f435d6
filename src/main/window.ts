import { join } from "node:path";
import { BrowserWindow, Menu, nativeTheme } from "electron";
import { ROOT } from "../lifecycle/installation.ts";

/** A window that can show our own page and nothing else. */
export function createWindow(): BrowserWindow {
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      { role: process.platform === "darwin" ? "appMenu" : "fileMenu" },
      { role: "editMenu" },
      { role: "viewMenu" },
      { role: "windowMenu" },
    ]),
  );
  const window = new BrowserWindow({
    width: 1440,
    height: 920,
    minWidth: 1000,
    minHeight: 620,
    show: false,
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? "#1b1d21" : "#ffffff",
    webPreferences: {
      preload: join(ROOT, "out", "preload", "index.cjs"),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      // The spell checker would download its dictionaries.
      spellcheck: false,
    },
  });
  const { webContents } = window;
  webContents.setWindowOpenHandler(() => ({ action: "deny" }));
  webContents.on("will-navigate", (event) => event.preventDefault());
  webContents.session.setSpellCheckerLanguages([]);
  webContents.session.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  window.once("ready-to-show", () => window.show());
  return window;
}

export function loadPage(window: BrowserWindow): Promise<void> {
  const devServer = process.env.ELECTRON_RENDERER_URL;
  return devServer ? window.loadURL(devServer) : window.loadFile(join(ROOT, "out", "renderer", "index.html"));
}
