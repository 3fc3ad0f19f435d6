import { join } from "node:path";
import { BrowserWindow, nativeTheme, type Rectangle } from "electron";
import type { Answer } from "../handlers/answering.ts";
import { ROOT } from "../lifecycle/support/installation.ts";
import { CALL_CHANNEL } from "../preload/bridge.ts";

/** A page that dies again this soon would only go on dying. */
const MIN_LIFE_MS = 3000;

/** Sessions run in this process, so a new page finds everything as it was. */
function reloadAfterCrash({ webContents }: BrowserWindow): void {
  let lastCrash = -Infinity;
  webContents.on("render-process-gone", (_event, { reason }) => {
    if (reason !== "clean-exit" && performance.now() - lastCrash > MIN_LIFE_MS)
      setImmediate(() => webContents.reload());
    lastCrash = performance.now();
  });
}

/** A window that can show our own page and nothing else. */
export function createWindow(bounds?: Rectangle): BrowserWindow {
  const window = new BrowserWindow({
    width: 1440,
    height: 920,
    ...bounds,
    minWidth: 1000,
    minHeight: 620,
    // The large one is for packaging, and would slow every launch.
    icon: join(ROOT, "assets", "icon-small.png"),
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
  reloadAfterCrash(window);
  return window;
}

/** Answers the window's own page, and nobody else. */
export function onCall({ webContents }: BrowserWindow, answer: Answer): void {
  webContents.ipc.handle(CALL_CHANNEL, (event, method: unknown, request: unknown) =>
    answer(event.senderFrame === webContents.mainFrame ? method : undefined, request),
  );
}

export function loadPage(window: BrowserWindow): Promise<void> {
  const devServer = process.env.ELECTRON_RENDERER_URL;
  return devServer ? window.loadURL(devServer) : window.loadFile(join(ROOT, "out", "renderer", "index.html"));
}
